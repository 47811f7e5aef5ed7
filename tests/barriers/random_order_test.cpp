// Random programs of builds, copies and every kind of dependency, against a plain search for a chain between two
// commands.
#include <list>
#include <map>
#include <random>
#include <set>

#include "barriers/ordering.h"

namespace clasp::test {
namespace {

constexpr VkPipelineStageFlags kModelled = kBuildStage | kTransferStage | kComputeStage;
constexpr size_t kAnyQueue = SIZE_MAX;

/// A place in a queue, with the stages that count there.
struct End {
  size_t queue;
  int position;
  VkPipelineStageFlags stages;
};

struct Command {
  End place;
  bool isBuild;
  std::set<const void*> reads;
  std::set<const void*> writes;
};

class OrderModel {
 public:
  void add(End source, End destination) { dependencies_.emplace_back(source, destination); }

  bool orders(End first, End second, bool minding) const {
    const auto links = [&](End from, End to) {
      const auto expand = [](VkPipelineStageFlags stages) { return stages == kEveryStage ? kModelled : stages; };
      return (from.queue == to.queue || from.queue == kAnyQueue) && from.position < to.position &&
             (!minding || (expand(from.stages) & expand(to.stages)) != 0);
    };
    std::vector<End> reached = {first};
    // They are in the order of their second ends, so one pass finds every chain.
    for (const auto& [source, destination] : dependencies_) {
      if (std::ranges::any_of(reached, [&](End end) { return links(end, source); })) reached.push_back(destination);
    }
    return std::ranges::any_of(std::span(reached).subspan(1), [&](End end) { return links(end, second); });
  }

 private:
  std::vector<std::pair<End, End>> dependencies_;
};

bool conflict(const Command& one, const Command& other) {
  const auto writesInto = [](const Command& writer, const Command& user) {
    return std::ranges::any_of(writer.writes,
                               [&](auto each) { return user.reads.contains(each) || user.writes.contains(each); });
  };
  return (one.isBuild || other.isBuild) && (writesInto(one, other) || writesInto(other, one));
}

/// By the positions of the later command and the earlier one.
using Races = std::map<int, std::set<std::pair<int, std::string>>>;

struct RandomOrder : testing::Test {
  RandomOrder() {
    for (const Op op : {kCluster, kCluster, kTemplate})
      operations.push_back(&program.execute(program.any(op, kImplicit)));
    operations.push_back(&program.bottomLevel(*operations[0]));
  }

  size_t below(size_t bound) { return random() % bound; }
  VkPipelineStageFlags anyStages() {
    return std::array{
        kBuildStage, kTransferStage, kComputeStage, kBuildStage | kTransferStage, kBuildStage | kComputeStage,
        kEveryStage}
        .at(below(6));
  }

  Command build(const kit::Commands& commands) {
    Operation& operation = *operations[below(operations.size())];
    const kit::Buffer& scratch = scratches.at(below(3));
    operation.info.scratchData = scratch.address;
    commands.build(operation.info);
    Command command = {
        {0, 0, kBuildStage}, true, {&operation.records}, {&scratch, &operation.sizes, &operation.addresses}};
    if (&operation == operations[3]) command.reads.insert(&operations[0]->addresses);
    if (&operation == operations[0] || &operation == operations[1]) command.reads.insert(&*operation.vertices);
    return command;
  }

  Command transfer(const kit::Commands& commands) {
    const Operation& operation = *operations[below(operations.size())];
    if (below(2) == 0) {
      const kit::Buffer& source = below(2) == 0 ? operation.sizes : operation.records;
      copy(commands, source, sink);
      return {{0, 0, kTransferStage}, false, {&source}};
    }
    // Whatever is written leaves the builds valid.
    const kit::Buffer& target = below(2) == 0 && operation.vertices ? *operation.vertices : scratches.at(below(3));
    vkCmdFillBuffer(commands.handle, target.handle, 0, VK_WHOLE_SIZE, 0);
    return {{0, 0, kTransferStage}, false, {}, {&target}};
  }

  void recordStep(const kit::Commands& commands, size_t queue, std::list<std::pair<GpuEvent, End>>& events) {
    const size_t roll = below(10);
    const End here = {queue, ++position, anyStages()};
    if (roll < 5) {
      commands.beginLabel(std::format("<{}>", position).c_str());
      Command& command = all.emplace_back(roll < 3 ? build(commands) : transfer(commands));
      command.place = {queue, position, command.place.stages};
      commands.endLabel();
    } else if (roll < 8) {
      const End after = {queue, position, anyStages()};
      barrier(commands, here.stages, after.stages);
      model.add(here, after);
    } else if (roll == 8) {
      events.emplace_back(std::piecewise_construct, std::tie(program.device), std::tuple(here))
          .first.set(commands, here.stages);
    } else if (!events.empty() && events.back().second.queue == queue) {
      events.back().first.wait(commands, here.stages);
      model.add(events.back().second, here);
    }
  }

  void runProgram() {
    std::list<kit::Commands> buffers;
    std::list<std::pair<GpuEvent, End>> events;
    std::list<std::pair<Timeline, End>> signals;
    std::list<Fence> fences;
    for (size_t submits = 1 + below(4); submits != 0; --submits) {
      const size_t queue = below(program.device.queues.size());
      Point wait;
      if (!signals.empty() && below(2) == 0) {
        const auto& [timeline, source] = *std::next(signals.begin(), static_cast<ptrdiff_t>(below(signals.size())));
        wait = {timeline.handle, 1, anyStages()};
        model.add(source, {queue, ++position, wait.stages});
      }
      const kit::Commands& commands = buffers.emplace_back(program.device);
      commands.begin();
      for (size_t steps = below(8); steps != 0; --steps) recordStep(commands, queue, events);
      commands.end();
      const End end = {queue, ++position, anyStages()};
      const Timeline& timeline =
          signals.emplace_back(std::piecewise_construct, std::tie(program.device), std::tuple(end)).first;
      submit(program.device.queues[queue], commands, wait, {timeline.handle, 1, end.stages},
             fences.emplace_back(program.device).handle);
      const size_t how = below(8);
      if (how == 0) kit::check(fences.back().wait());
      if (how == 1) timeline.wait(1);
      if (how < 2)
        model.add({queue, position, how == 0 ? kEveryStage : end.stages}, {kAnyQueue, position, kEveryStage});
    }
    kit::check(vkDeviceWaitIdle(program.device.handle));
  }

  Races expected() const {
    Races races;
    for (const Command& later : all) {
      for (const Command& earlier : std::span(all.data(), &later)) {
        if (!conflict(earlier, later) || model.orders(earlier.place, later.place, true)) continue;
        races[later.place.position].emplace(earlier.place.position,
                                            model.orders(earlier.place, later.place, false) ? kWrongStages : kMissing);
      }
    }
    return races;
  }

  Races reported() {
    Races races;
    for (const Message& message : program.take()) {
      const auto positionAt = [&](size_t at) { return std::stoi(message.text.substr(at + 2)); };
      EXPECT_TRUE(message.id.starts_with("CLASP-barrier")) << message.text;
      races[positionAt(message.text.rfind("\"<"))].emplace(positionAt(message.text.find("\"<")), message.id);
    }
    return races;
  }

  std::mt19937_64 random;
  Program program{{.layers = kWithoutKhronos}};
  std::vector<Operation*> operations;
  std::array<kit::Buffer, 3> scratches = {kit::Buffer(program.device, 1 << 16, kit::kAnyUse),
                                          kit::Buffer(program.device, 1 << 16, kit::kAnyUse),
                                          kit::Buffer(program.device, 1 << 16, kit::kAnyUse)};
  kit::Buffer sink{program.device, 4096, kit::kTransfer};
  OrderModel model;
  std::vector<Command> all;
  int position = 0;
};

TEST_F(RandomOrder, RacesAreExactlyThoseOfTheModel) {
  constexpr size_t kMostMessages = 3;
  size_t races = 0;
  size_t clean = 0;
  for (uint64_t seed = 1; seed <= 400; ++seed) {
    SCOPED_TRACE(std::format("seed {}", seed));
    random.seed(seed);
    model = {};
    all.clear();
    runProgram();
    Races wanted = expected();
    const Races found = reported();
    for (auto& [later, earlier] : wanted) {
      races += earlier.size();
      if (earlier.size() <= kMostMessages || !found.contains(later) || found.at(later).size() != kMostMessages)
        continue;
      std::erase_if(earlier, [&](const auto& race) { return !found.at(later).contains(race); });
    }
    ASSERT_EQ(found, wanted);
    clean += wanted.empty() && all.size() > 3 ? 1 : 0;
  }
  EXPECT_GT(races, 200);
  EXPECT_GT(clean, 20);
}

}  // namespace
}  // namespace clasp::test
