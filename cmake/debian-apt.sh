#!/bin/sh
# Usage: debian-apt.sh FOLDER SUITE APT-GET-ARGUMENTS...
# Runs apt-get against one Debian suite on this system's mirror, with all of apt's state kept in FOLDER.
set -eu
mkdir -p "$1/lists/partial"
cd "$1"
suite=$2
shift 2
mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep -m1 '/debian/$') || {
  echo "apt has no Debian mirror on this system" >&2
  exit 1
}
kind=deb
[ "$1" != source ] || kind=deb-src
echo "$kind [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main" >sources.list
apt_here() {
  apt-get -qq -o "Dir::Etc::SourceList=$PWD/sources.list" -o Dir::Etc::SourceParts=/dev/null \
    -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD" -o "APT::Sandbox::User=$(id -un)" "$@"
}
apt_here update
apt_here "$@"
