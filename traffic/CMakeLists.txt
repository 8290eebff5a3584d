mrcheck_library(traffic)
target_link_libraries(mrcheck_traffic PUBLIC mrcheck_spec)

find_package(ZLIB REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)
find_library(PCAP_LIBRARY pcap REQUIRED)
find_library(NL_LIBRARY nl-3 REQUIRED)
find_library(NL_ROUTE_LIBRARY nl-route-3 REQUIRED)
find_path(NL_INCLUDE_DIR netlink/route/link.h PATH_SUFFIXES libnl3 REQUIRED)
target_include_directories(mrcheck_traffic SYSTEM PRIVATE ${NL_INCLUDE_DIR})
target_link_libraries(mrcheck_traffic PRIVATE ZLIB::ZLIB ${ZSTD_LIBRARY} ${PCAP_LIBRARY} ${NL_ROUTE_LIBRARY} ${NL_LIBRARY}
                      Threads::Threads)

include(${PROJECT_SOURCE_DIR}/cmake/Xdp.cmake)
add_subdirectory(ports/xdp)
add_subdirectory(scapy)
add_subdirectory(inline/xdp)
