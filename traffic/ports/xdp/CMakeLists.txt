if(NOT MRCHECK_XDP)
  target_sources(mrcheck_traffic PRIVATE absent.cpp)
  return()
endif()

find_library(XDP_LIBRARY xdp REQUIRED)
mrcheck_xdp_program(steering.bpf.c steering_object steering.cpp)
add_library(mrcheck_af_xdp OBJECT af_xdp_interface.cpp attachment.cpp steering_program.cpp xdp_socket.cpp
                                  ${CMAKE_CURRENT_BINARY_DIR}/steering.cpp)
target_link_libraries(mrcheck_af_xdp PRIVATE mrcheck_spec)
# GCC would copy each frame with `rep movsq`, which can take a fifth of the time to send it.
target_compile_options(mrcheck_af_xdp PRIVATE -fno-builtin-memcpy)
target_sources(mrcheck_traffic PRIVATE $<TARGET_OBJECTS:mrcheck_af_xdp>)
target_link_libraries(mrcheck_traffic PRIVATE ${XDP_LIBRARY} ${BPF_LIBRARY})
