# shellcheck shell=bash
source tests/peers/install.sh

from_conda jar openjdk=17.0.18
jdk=$PURLIN_PEERS/conda/jar/lib/jvm
from_debian libgoogle-gson-java
gson=/usr/share/java/gson.jar
# The public tree API does not say where a declaration's name is, nor what a Javadoc link is made of.
tree_internals=--add-exports=jdk.compiler/com.sun.tools.javac.tree=ALL-UNNAMED

# build_oracle FOLDER
build_oracle() {
  "$jdk/bin/javac" -Xlint:all -Werror "$tree_internals" -cp "$gson" -d "$1" \
    tests/gauntlet/oracles/java/*.java >&2
}
