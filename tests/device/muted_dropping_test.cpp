// drop_invalid_builds with message_id_filter.
#include "support/program.h"

namespace clasp::test {
namespace {

Choices droppingWithMuted(const char* ids) {
  return {.settings = {{"drop_invalid_builds", "true"}, {"message_id_filter", ids}}};
}

TEST(MutedRule, DropsNothingOnTheDevice) {
  Program program(droppingWithMuted("10491"));
  const Operation& clusters = program.clusters();
  clusters.record<ClusterRecord>(1).indexType = 0;
  EXPECT_FALSE(anySays(program.run(clusters), "indexType"));
  EXPECT_EQ(clusters.size(0), 384U);

  // The same fault has another ID in a template.
  const Operation& templates = program.templates();
  templates.record<ClusterRecord>(0).indexType = 0;
  const Messages messages = program.run(templates);
  EXPECT_ONLY(messages, "10500");
  EXPECT_SAYS(messages, "The build was dropped.");
}

TEST(MutedRule, DropsNothingOnTheHost) {
  Program program(droppingWithMuted("12321"));
  Operation& operation = program.clusters();
  operation.info.scratchData = 0;
  EXPECT_SILENT(program.record(operation));
  EXPECT_EQ(program.script.builds, 1);
}

}  // namespace
}  // namespace clasp::test
