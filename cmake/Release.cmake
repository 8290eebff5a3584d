# Writes this_release() to OUTPUT: a digest of VERSION and of the files that LIST names, wherever the tree lies.
file(READ ${LIST} files)
set(text ${VERSION})
foreach(name ${files})
  file(SHA256 ${name} digest)
  string(APPEND text "\n${name} ${digest}")
endforeach()
string(SHA256 digest "${text}")
file(WRITE ${OUTPUT} "#include <string>
namespace mrcheck {
std::string this_release() { return \"${digest}\"; }
}
")
