set(meaning "Build the in-line tester for real interfaces and the AF_XDP ports, which need libbpf, libxdp and Clang")
# conda-forge has no libbpf.
if(DEFINED ENV{CONDA_PREFIX} AND EXISTS $ENV{CONDA_PREFIX}/include/isa-l.h)
  option(MRCHECK_XDP ${meaning} OFF)
endif()
option(MRCHECK_XDP ${meaning} ON)
if(NOT MRCHECK_XDP)
  return()
endif()

find_program(BPF_CLANG NAMES clang clang-19 REQUIRED DOC "The compiler of the XDP programs")
find_library(BPF_LIBRARY bpf REQUIRED)

# Compiles `source` for BPF, and writes the C++ file `output`, whose `function` gives the object. Further arguments are
# the headers that it includes.
function(mrcheck_xdp_program source function output)
  # Clang does not look for the kernel's and libbpf's headers when it compiles for BPF.
  list(TRANSFORM CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES PREPEND -idirafter OUTPUT_VARIABLE host_headers)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${BPF_CLANG} -target bpf -mcpu=v3 -O2 -g -ffreestanding -Wall -ffile-prefix-map=${PROJECT_SOURCE_DIR}=.
            -I${PROJECT_SOURCE_DIR} ${host_headers} -c ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o program.bpf.o
    COMMAND ${CMAKE_COMMAND} -DINPUT=program.bpf.o -DFUNCTION=${function} -DOUTPUT=${output}
            -P ${PROJECT_SOURCE_DIR}/cmake/EmbedObject.cmake
    DEPENDS ${source} ${ARGN} ${PROJECT_SOURCE_DIR}/cmake/EmbedObject.cmake
    COMMENT "Compiling ${source}")
endfunction()
