find_package(benchmark REQUIRED)
add_executable(fabric_benchmark fabric_benchmark.cpp)
target_link_libraries(fabric_benchmark PRIVATE mrcheck_harness benchmark::benchmark_main)

# The manual names it, so a short one of its benchmarks has to keep working.
add_test(NAME system.fabric_benchmark COMMAND fabric_benchmark --benchmark_filter=endpoints_and_monitors/500)
set_tests_properties(system.fabric_benchmark PROPERTIES LABELS system FAIL_REGULAR_EXPRESSION "ERROR|Failed to match")

add_executable(inline_benchmark inline_benchmark.cpp)
target_link_libraries(inline_benchmark PRIVATE mrcheck_harness)

add_executable(analyze_benchmark analyze_benchmark.cpp)
target_link_libraries(analyze_benchmark PRIVATE mrcheck_harness)

add_executable(turnaround_benchmark turnaround_benchmark.cpp)
target_link_libraries(turnaround_benchmark PRIVATE mrcheck_dut_adapters)
