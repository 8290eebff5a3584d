# What judges each frame of a capture is compiled as one unit, so that the monitors are inlined into their router.
set(hot_path
    endpoint/judge endpoint/frame_router endpoint/frame_monitors endpoint/lane_batch capture/connection_meter capture/path_counter core/timestamp_rule
    device/format_monitor
    requester/requester_judge requester/retransmission_monitor requester/segmentation_monitor requester/send_model
    requester/shutdown_monitor
    responder/byte_count_monitor responder/capture_anchor responder/echo_monitor responder/msn_monitor
    responder/outcome_monitor
    responder/receive_model responder/reply_monitor responder/request_reader responder/responder_judge
    responder/sack_monitor)
list(TRANSFORM hot_path REPLACE "(.+)" "judge/\\1.cpp")
set_source_files_properties(${hot_path} PROPERTIES UNITY_GROUP hot_path)
set_source_files_properties(wire/frame_view.cpp wire/icrc.cpp wire/folded_crc.cpp judge/endpoint/decoded_frame.cpp
                            judge/endpoint/frame_decoder.cpp
                            PROPERTIES UNITY_GROUP decoder)
set_source_files_properties(wire/packet.cpp ${MRCHECK_GENERATED}/spec/wire/headers.cpp PROPERTIES UNITY_GROUP builder)
