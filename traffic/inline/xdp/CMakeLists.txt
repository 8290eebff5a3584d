add_library(mrcheck_xdp STATIC)
target_link_libraries(mrcheck_xdp PUBLIC mrcheck_traffic)

if(NOT MRCHECK_XDP)
  target_sources(mrcheck_xdp PRIVATE absent.cpp)
  return()
endif()

file(GLOB rules CONFIGURE_DEPENDS ../rules/*.h)
mrcheck_xdp_program(program.bpf.c xdp_object object.cpp ${rules})
target_sources(mrcheck_xdp PRIVATE entry_reader.cpp holder.cpp xdp_executor.cpp xdp_program.cpp object.cpp)
target_link_libraries(mrcheck_xdp PRIVATE ${BPF_LIBRARY} Threads::Threads)
