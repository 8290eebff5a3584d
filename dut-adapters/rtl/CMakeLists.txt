# libmrcheck is linked with nothing else of mrcheck.
find_package(nlohmann_json REQUIRED)
add_library(libmrcheck SHARED lib/host_memory.cpp lib/mrcheck.cpp lib/pipes.cpp lib/session.cpp)
set_target_properties(libmrcheck PROPERTIES OUTPUT_NAME mrcheck SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# A design calls it in nearly every cycle, so its own calls must be cheap enough to inline.
set_target_properties(libmrcheck PROPERTIES CXX_VISIBILITY_PRESET hidden)
target_include_directories(libmrcheck PRIVATE ${PROJECT_SOURCE_DIR} INTERFACE lib)
target_link_libraries(libmrcheck PRIVATE nlohmann_json::nlohmann_json)
target_link_options(libmrcheck PRIVATE -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/lib/exports.map)
if(NOT MRCHECK_SANITIZE)
  # A simulator brings a C++ library of its own, which is often older.
  target_link_options(libmrcheck PRIVATE -static-libstdc++)
endif()

function(mrcheck_write_pc file pc_libdir pc_includedir pc_kitdir pc_workdir)
  configure_file(lib/libmrcheck.pc.in ${file} @ONLY)
endfunction()
mrcheck_write_pc(${PROJECT_BINARY_DIR}/libmrcheck.pc ${PROJECT_BINARY_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/lib
                 ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/build-rtl)
mrcheck_write_pc(installed/libmrcheck.pc [[${pcfiledir}/..]] [[${pcfiledir}/../../include]]
                 [[${pcfiledir}/../../share/mrcheck/rtl]] "")

# They lie beside mrcheck, because that folder is on the PATH of a device file's command.
foreach(tool mrcheck-verilator mrcheck-cocotb)
  configure_file(tools/${tool} ${PROJECT_BINARY_DIR}/${tool} COPYONLY)
  install(PROGRAMS tools/${tool} DESTINATION bin COMPONENT main)
endforeach()
install(TARGETS libmrcheck LIBRARY DESTINATION lib COMPONENT main)
install(FILES lib/mrcheck.h DESTINATION include COMPONENT main)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/installed/libmrcheck.pc DESTINATION lib/pkgconfig COMPONENT main)
install(DIRECTORY sv cocotb example DESTINATION share/mrcheck/rtl COMPONENT main PATTERN __pycache__ EXCLUDE)

if(MRCHECK_TESTS AND NOT MRCHECK_SANITIZE)
  foreach(part library verilator cocotb)
    add_test(NAME system.rtl_${part} COMMAND Python::Interpreter -B -m pytest -q -rs -p no:cacheprovider
                                             ${CMAKE_CURRENT_SOURCE_DIR}/tests/test_${part}.py)
    set_tests_properties(system.rtl_${part} PROPERTIES LABELS system ENVIRONMENT MRCHECK=$<TARGET_FILE:mrcheck>)
  endforeach()
  enable_language(C)
  add_executable(rtl_c_model tests/c_model.c)
  target_link_libraries(rtl_c_model PRIVATE libmrcheck)
endif()
