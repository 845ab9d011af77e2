// Capture and graph entry points.
#include <algorithm>
#include <utility>

#include "runtime/api.hpp"

using namespace wavesim;
using namespace wavesim::runtime;

namespace {

using graph_handles = handles<hipGraph_t, graph, refusal::invalid_value>;
using executable_handles = handles<hipGraphExec_t, graph, refusal::invalid_value>;

static_assert(static_cast<int>(capture_mode::global) == hipStreamCaptureModeGlobal &&
              static_cast<int>(capture_mode::per_thread) == hipStreamCaptureModeThreadLocal &&
              static_cast<int>(capture_mode::relaxed) == hipStreamCaptureModeRelaxed);

capture_mode to_mode(hipStreamCaptureMode mode) {
  require(static_cast<unsigned>(mode) <= hipStreamCaptureModeRelaxed);
  return static_cast<capture_mode>(mode);
}

hipGraphNodeType to_node_type(work_kind kind) {
  switch (kind) {
    case work_kind::kernel:
      return hipGraphNodeTypeKernel;
    case work_kind::copy:
      return hipGraphNodeTypeMemcpy;
    case work_kind::memset:
      return hipGraphNodeTypeMemset;
    default:
      return hipGraphNodeTypeHost;
  }
}

}  // namespace

hipError_t hipStreamBeginCapture(hipStream_t handle, hipStreamCaptureMode mode) {
  return entry_point([&](machine& state) {
    state.streams.begin_capture(find_stream(state, handle), to_mode(mode));
  });
}

hipError_t hipStreamEndCapture(hipStream_t handle, hipGraph_t* result) {
  return entry_point([&](machine& state) {
    output(result) = nullptr;
    *result = graph_handles::add(
        std::make_shared<graph>(state.streams.end_capture(find_stream(state, handle))));
  });
}

hipError_t hipStreamIsCapturing(hipStream_t handle, hipStreamCaptureStatus* status) {
  return entry_point([&](machine& state) {
    output(status) = status_of(find_stream(state, handle).capturing.get());
  });
}

hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode* mode) {
  return entry_point([&](machine&) {
    const capture_mode before = std::exchange(this_thread.capture_rule, to_mode(output(mode)));
    *mode = static_cast<hipStreamCaptureMode>(before);
  });
}

hipError_t hipGraphGetNodes(hipGraph_t handle, hipGraphNode_t* nodes, size_t* count) {
  return entry_point([&](machine&) {
    auto& all = graph_handles::find(handle)->nodes;
    const std::size_t room = nodes == nullptr ? 0 : output(count);
    for (std::size_t i = 0; i < room; ++i) {
      nodes[i] = i < all.size() ? reinterpret_cast<hipGraphNode_t>(&all[i]) : nullptr;
    }
    output(count) = nodes == nullptr ? all.size() : std::min(room, all.size());
  });
}

hipError_t hipGraphNodeGetType(hipGraphNode_t node, hipGraphNodeType* type) {
  return entry_point([&](machine&) {
    require(node != nullptr);
    output(type) = to_node_type(reinterpret_cast<const graph::node*>(node)->kind);
  });
}

// A captured graph never changes, so its executable form can share it.
hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t* result, hipGraph_t handle,
                                        unsigned long long flags) {
  return entry_point([&](machine&) {
    require(result != nullptr && flags == 0);
    *result = executable_handles::add(graph_handles::find(handle));
  });
}

hipError_t hipGraphLaunch(hipGraphExec_t handle, hipStream_t target) {
  return entry_point([&](machine& state) {
    stream& queue = find_stream(state, target);
    state.streams.forbid_if_capturing(queue);
    state.streams.submit(queue, work_kind::host, [&state, work = executable_handles::find(handle)] {
      work->run(state.random);
    });
  });
}

hipError_t hipGraphDestroy(hipGraph_t handle) {
  return entry_point([&](machine&) { graph_handles::remove(handle); });
}

hipError_t hipGraphExecDestroy(hipGraphExec_t handle) {
  return entry_point([&](machine&) { executable_handles::remove(handle); });
}
