mrcheck_library(dut_adapters)
find_library(CAP_LIBRARY cap REQUIRED)
target_link_libraries(mrcheck_dut_adapters PUBLIC mrcheck_xdp PRIVATE ${CAP_LIBRARY})

if(MRCHECK_TESTS)
  add_test(NAME system.exec COMMAND Python::Interpreter -B harness/tests/system/exec_system.py $<TARGET_FILE:mrcheck>
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(system.exec PROPERTIES LABELS system RUN_SERIAL ON)
  foreach(part Suite Faults Lab)
    string(TOLOWER system.veth_${part} name)
    add_test(NAME ${name} COMMAND Python::Interpreter -B harness/tests/system/veth_system.py $<TARGET_FILE:mrcheck> ${part}
             WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES LABELS system SKIP_RETURN_CODE 77 RUN_SERIAL ON)
  endforeach()

  foreach(part Model Suite Lab)
    string(TOLOWER system.inline_${part} name)
    add_test(NAME ${name} COMMAND Python::Interpreter -B harness/tests/system/inline_system.py $<TARGET_FILE:mrcheck> ${part}
             WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES LABELS system SKIP_RETURN_CODE 77)
  endforeach()
  set_tests_properties(system.inline_suite PROPERTIES RUN_SERIAL ON)

  add_test(NAME system.af_xdp COMMAND Python::Interpreter -B harness/tests/system/af_xdp_system.py $<TARGET_FILE:mrcheck>
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(system.af_xdp PROPERTIES LABELS system SKIP_RETURN_CODE 77)

  # The sanitizers' runtime has to be loaded before any other library, and has an ioctl of its own.
  if(NOT MRCHECK_SANITIZE)
    enable_language(C)
    add_library(stamping_card MODULE tests/stamping_card.c)
    add_library(discarding_card MODULE tests/discarding_card.c)
    add_test(NAME system.stamps COMMAND Python::Interpreter -B harness/tests/system/stamps_system.py $<TARGET_FILE:mrcheck>
             $<TARGET_FILE:stamping_card> WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(system.stamps PROPERTIES LABELS system SKIP_RETURN_CODE 77)
  endif()
endif()

include(${PROJECT_SOURCE_DIR}/cmake/EmbedTexts.cmake)
mrcheck_embed_texts(dut-adapters/switch/shell/switch_texts.h switch_texts
                    switch/shell/profiles/cumulus.yaml switch/shell/profiles/fboss.yaml
                    switch/shell/profiles/linux.yaml switch/shell/profiles/sonic.yaml switch/shell/profiles/vpp.yaml
                    ../scripts/build-guest)
