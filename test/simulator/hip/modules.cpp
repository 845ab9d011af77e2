#include "hip/modules.hpp"

#include "amdgpu/bundle.hpp"

namespace wavesim::hip {
namespace {

struct fat_binary_wrapper {
  std::uint32_t magic;
  std::uint32_t version;
  const char* bundle;
};

struct fat_binary {
  const char* bundle;
  std::shared_ptr<amdgpu::code_object> loaded;
};

struct registration {
  fat_binary* owner;
  std::string name;
};

// A template kernel is registered by every translation unit that instantiates it.
auto& registrations() {
  static auto* const table = new std::unordered_multimap<const void*, registration>;
  return *table;
}

const registration& find_loaded(machine& state, const void* host_address, refusal unknown) {
  const auto found = registrations().find(host_address);
  require(found != registrations().end(), unknown);
  fat_binary& binary = *found->second.owner;
  if (binary.loaded == nullptr) {
    const amdgpu::target& chip = amdgpu::find_target(state.arch);
    binary.loaded = std::make_shared<amdgpu::code_object>(
        amdgpu::find_code(binary.bundle, chip.name), chip, state.memory);
  }
  return found->second;
}

void add_registration(void* handle, const void* host_address, const char* name) {
  const std::lock_guard lock(machine::instance().mutex);
  registrations().insert({host_address, {static_cast<fat_binary*>(handle), name}});
}

// Calls `action` with the device address of part of a variable.
template <class Action>
hipError_t with_variable(const void* variable, size_t offset, size_t bytes, Action action) {
  amdgpu::symbol found{};
  const hipError_t error = entry_point([&](machine& state) {
    found = find_variable(state, variable);
    require(offset <= found.size && bytes <= found.size - offset);
  });
  return error != hipSuccess ? error : action(reinterpret_cast<void*>(found.address + offset));
}

}  // namespace

std::shared_ptr<const kernel> find_kernel(machine& state, const void* host_function) {
  const registration& entry = find_loaded(state, host_function, refusal::invalid_function);
  const auto& code = entry.owner->loaded;
  return {code, &code->find_kernel(entry.name)};
}

amdgpu::symbol find_variable(machine& state, const void* host_variable) {
  const registration& entry = find_loaded(state, host_variable, refusal::invalid_symbol);
  return entry.owner->loaded->find_symbol(entry.name);
}

}  // namespace wavesim::hip

using namespace wavesim;
using namespace wavesim::hip;

extern "C" void* __hipRegisterFatBinary(const void* wrapper) {
  // Made now, the machine's exit handler runs after those of the program.
  machine::instance();
  return new fat_binary{static_cast<const fat_binary_wrapper*>(wrapper)->bundle, nullptr};
}

// Queued launches and graphs keep the code object alive.
extern "C" void __hipUnregisterFatBinary(void* handle) {
  const std::lock_guard lock(machine::instance().mutex);
  auto& table = registrations();
  for (auto entry = table.begin(); entry != table.end();) {
    entry = entry->second.owner == handle ? table.erase(entry) : std::next(entry);
  }
  delete static_cast<fat_binary*>(handle);
}

// The compiler passes more arguments to these two, which say nothing that the code object does not.
extern "C" void __hipRegisterFunction(void* handle, const void* host_function, const char* name) {
  add_registration(handle, host_function, name);
}

extern "C" void __hipRegisterVar(void* handle, const void* host_variable, const char* name) {
  add_registration(handle, host_variable, name);
}

hipError_t hipGetSymbolAddress(void** address, const void* variable) {
  return entry_point([&](machine& state) {
    output(address) = reinterpret_cast<void*>(find_variable(state, variable).address);
  });
}

hipError_t hipGetSymbolSize(size_t* size, const void* variable) {
  return entry_point([&](machine& state) { output(size) = find_variable(state, variable).size; });
}

hipError_t hipMemcpyToSymbol(const void* variable, const void* source, size_t bytes, size_t offset,
                             hipMemcpyKind kind) {
  return with_variable(variable, offset, bytes,
                       [&](void* target) { return hipMemcpy(target, source, bytes, kind); });
}

hipError_t hipMemcpyFromSymbol(void* target, const void* variable, size_t bytes, size_t offset,
                               hipMemcpyKind kind) {
  return with_variable(variable, offset, bytes,
                       [&](void* source) { return hipMemcpy(target, source, bytes, kind); });
}

hipError_t hipMemcpyToSymbolAsync(const void* variable, const void* source, size_t bytes,
                                  size_t offset, hipMemcpyKind kind, hipStream_t handle) {
  return with_variable(variable, offset, bytes, [&](void* target) {
    return hipMemcpyAsync(target, source, bytes, kind, handle);
  });
}

hipError_t hipMemcpyFromSymbolAsync(void* target, const void* variable, size_t bytes, size_t offset,
                                    hipMemcpyKind kind, hipStream_t handle) {
  return with_variable(variable, offset, bytes, [&](void* source) {
    return hipMemcpyAsync(target, source, bytes, kind, handle);
  });
}
