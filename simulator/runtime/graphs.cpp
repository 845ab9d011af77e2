// Capture and graph entry points.
#include "runtime/graphs.hpp"

#include <algorithm>
#include <utility>

using namespace wavesim;
using namespace wavesim::runtime;

namespace {

using graph_handles = handles<hipGraph_t, graph, refusal::invalid_value>;
using executable_handles = handles<hipGraphExec_t, graph, refusal::invalid_value>;

// The program's own references to a user object. Graphs hold further copies of `life`.
struct user_object {
  std::shared_ptr<void> life;
  unsigned references;
};
using user_object_handles = handles<char*, user_object, refusal::invalid_value>;

void drop_references(void* object, unsigned references) {
  user_object& held = *user_object_handles::find(static_cast<char*>(object));
  require(references > 0 && references <= held.references);
  held.references -= references;
  if (held.references == 0) {
    user_object_handles::remove(static_cast<char*>(object));
  }
}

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

namespace wavesim::runtime {

hipError_t describe_capture(hipStream_t handle, hipStreamCaptureStatus* status,
                            unsigned long long* id, hipGraph_t* recorded) {
  return entry_point([&](machine& state) {
    const std::shared_ptr<capture>& session = find_stream(state, handle).capturing;
    output(status) = status_of(session.get());
    if (*status != hipStreamCaptureStatusActive) {
      return;
    }
    if (id != nullptr) {
      *id = session->id;
    }
    if (recorded != nullptr) {
      if (session->graph_handle == nullptr) {
        session->graph_handle = graph_handles::add({session, &session->recorded});
      }
      *recorded = static_cast<hipGraph_t>(session->graph_handle);
    }
  });
}

hipError_t create_user_object(void** object, void* data, void (*destroy)(void*),
                              unsigned references) {
  return entry_point([&](machine&) {
    require(object != nullptr && destroy != nullptr && references > 0);
    *object = user_object_handles::add(
        std::make_shared<user_object>(user_object{{data, destroy}, references}));
  });
}

hipError_t release_user_object(void* object, unsigned references) {
  return entry_point([&](machine&) { drop_references(object, references); });
}

hipError_t retain_in_graph(hipGraph_t handle, void* object, unsigned references, bool moves) {
  return entry_point([&](machine&) {
    graph& owner = *graph_handles::find(handle);
    const std::shared_ptr<void> life = user_object_handles::find(static_cast<char*>(object))->life;
    if (moves) {
      drop_references(object, references);
    }
    owner.user_objects.push_back(life);
  });
}

}  // namespace wavesim::runtime

hipError_t hipStreamBeginCapture(hipStream_t handle, hipStreamCaptureMode mode) {
  return entry_point([&](machine& state) {
    state.streams.begin_capture(find_stream(state, handle), to_mode(mode));
  });
}

hipError_t hipStreamEndCapture(hipStream_t handle, hipGraph_t* result) {
  return entry_point([&](machine& state) {
    output(result) = nullptr;
    stream& queue = find_stream(state, handle);
    if (queue.capturing != nullptr && queue.capturing->graph_handle != nullptr) {
      graph_handles::remove(
          static_cast<hipGraph_t>(std::exchange(queue.capturing->graph_handle, nullptr)));
    }
    *result = graph_handles::add(std::make_shared<graph>(state.streams.end_capture(queue)));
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

// No node can be added to it. Programs make one, and then capture into the same handle.
hipError_t hipGraphCreate(hipGraph_t* result, unsigned flags) {
  return entry_point([&](machine&) {
    require(flags == 0);
    output(result) = graph_handles::add(std::make_shared<graph>());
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
    const auto work = executable_handles::find(handle);
    state.streams.submit(queue, work_kind::host, [&state, work, when = state.submit_to(queue)] {
      if (state.clock) {
        state.clock->begin_graph(when);
      }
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
