# Writes a generated header in which each file is a constant of that namespace: report.html becomes report_html.
function(mrcheck_embed_texts header namespace)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  set(constants "")
  foreach(path ${ARGN})
    cmake_path(GET path FILENAME name)
    string(MAKE_C_IDENTIFIER ${name} name)
    file(READ ${path} text)
    string(APPEND constants "inline constexpr std::string_view ${name} = R\"embedded(${text})embedded\";\n")
  endforeach()
  file(CONFIGURE OUTPUT ${MRCHECK_GENERATED}/${header} @ONLY
       CONTENT "#pragma once\n#include <string_view>\nnamespace mrcheck::${namespace} {\n@constants@}\n")
endfunction()
