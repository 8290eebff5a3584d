set(MRCHECK_GENERATED ${PROJECT_BINARY_DIR}/generated)

# Makes the library mrcheck_<name> from the current folder, and the program <name>_tests from its tests/.
function(mrcheck_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  file(GLOB tests CONFIGURE_DEPENDS tests/*.cpp)
  list(REMOVE_ITEM sources ${tests} ${CMAKE_CURRENT_SOURCE_DIR}/main.cpp)
  # A folder with a CMakeLists.txt of its own builds its own sources.
  file(GLOB parts CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(part ${parts})
    cmake_path(GET part PARENT_PATH folder)
    file(GLOB_RECURSE theirs ${folder}/*.cpp)
    list(REMOVE_ITEM sources ${theirs})
  endforeach()
  add_library(mrcheck_${name} STATIC ${sources} ${ARGN})
  target_include_directories(mrcheck_${name} PUBLIC ${PROJECT_SOURCE_DIR} ${MRCHECK_GENERATED})
  target_compile_options(mrcheck_${name} PRIVATE ${MRCHECK_FUZZ_COVERAGE})

  if(MRCHECK_TESTS AND tests)
    add_executable(${name}_tests ${tests})
    target_link_libraries(${name}_tests PRIVATE mrcheck_${name} GTest::gmock_main rapidcheck)
    # Optimising GoogleTest's macros costs more time than it saves.
    target_compile_options(${name}_tests PRIVATE -O0)
    # One CTest test for each, so that a skipped one is named.
    gtest_discover_tests(${name}_tests TEST_PREFIX ${name}. WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} NO_PRETTY_VALUES
                         DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                         PROPERTIES LABELS unit ENVIRONMENT "RC_PARAMS=seed=1")
  endif()
endfunction()
