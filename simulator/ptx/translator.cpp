#include "ptx/translator.hpp"

#include <algorithm>

#include "ptx/opcodes.hpp"
#include "timing/ptx/costs.hpp"
#include "timing/ptx/hoisting.hpp"

namespace wavesim::ptx {
namespace {

// Dynamic shared memory follows the static, and the compiler may widen a load of the last of it.
constexpr unsigned shared_granule = 16;
constexpr unsigned frame_granule = 16;

using place = const thread_place&;

u32 lane_of(place at) { return at.thread % warp_lanes; }

const std::unordered_map<std::string_view, u32 (*)(place)> special_registers = {
    {"%tid.x", [](place at) { return at.thread % at.work.block[0]; }},
    {"%tid.y", [](place at) { return at.thread / at.work.block[0] % at.work.block[1]; }},
    {"%tid.z", [](place at) { return at.thread / at.work.block[0] / at.work.block[1]; }},
    {"%ntid.x", [](place at) { return at.work.block[0]; }},
    {"%ntid.y", [](place at) { return at.work.block[1]; }},
    {"%ntid.z", [](place at) { return at.work.block[2]; }},
    {"%ctaid.x", [](place at) { return at.block_index[0]; }},
    {"%ctaid.y", [](place at) { return at.block_index[1]; }},
    {"%ctaid.z", [](place at) { return at.block_index[2]; }},
    {"%nctaid.x", [](place at) { return at.work.grid[0]; }},
    {"%nctaid.y", [](place at) { return at.work.grid[1]; }},
    {"%nctaid.z", [](place at) { return at.work.grid[2]; }},
    {"%laneid", lane_of},
    {"%warpid", [](place at) { return at.thread / warp_lanes; }},
    {"%lanemask_eq", [](place at) { return 1u << lane_of(at); }},
    {"%lanemask_lt", [](place at) { return (1u << lane_of(at)) - 1; }},
    {"%lanemask_le", [](place at) { return (2u << lane_of(at)) - 1; }},
    {"%lanemask_gt", [](place at) { return -(2u << lane_of(at)); }},
    {"%lanemask_ge", [](place at) { return -(1u << lane_of(at)); }},
    {"%dynamic_smem_size", [](place at) { return static_cast<u32>(at.work.dynamic_lds_bytes); }},
    {"%clock", [](place) { return 0u; }},  // The clock stands still.
    {"%clock64", [](place) { return 0u; }},
    {"WARP_SZ", [](place) { return warp_lanes; }},
};

void report_problem(warp& state, const instruction& decoded, u32 lanes) {
  throw wave_fault{state.block->code.problems[decoded.option].first,
                   static_cast<int>(first_lane(lanes))};
}

value consecutive(plane_index first, unsigned words) {
  return {{first, first + 1, first + 2, first + 3}, words};
}

}  // namespace

program translate(code_file& file, const function& kernel_source,
                  const std::vector<kernel::parameter>& parameters) {
  program code = std::move(translator(file, kernel_source, parameters).code);
  order_for_convergence(code);
  if (timing::chosen_machine() != nullptr) {
    timing::find_counting_atomics(code);
    timing::hoist_loads(code);
  }
  pack_registers(code);
  return code;
}

u64 literal_bits(const operand& literal, data_type type) {
  if (type.kind == number_kind::predicate) {
    return literal.number != 0;
  }
  if (!type.is_floating() || type.bits < 32 || type.is_pair) {
    return literal.number;
  }
  if (literal.shape == (type.bits == 32 ? operand::form::single : operand::form::real)) {
    return literal.number;
  }
  const double number = literal.shape == operand::form::real ? from_bits<double>(literal.number)
                        : literal.shape == operand::form::single
                            ? from_bits<float>(literal.number)
                            : static_cast<double>(static_cast<i64>(literal.number));
  return type.bits == 32 ? to_bits(static_cast<float>(number)) : to_bits(number);
}

translator::translator(code_file& file, const function& kernel_source,
                       const std::vector<kernel::parameter>& parameters)
    : file_(file) {
  scope& outermost = scopes_.emplace_back();
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    outermost.names[kernel_source.parameters[i].name] = {constant(parameters[i].offset, 2),
                                                         memory_space::parameter};
  }
  translate_scope(read_body(kernel_source.body));
  instruction& end = code.instructions.emplace_back();
  end.execute = leave;
  end.goes = flow::leave;
  for (instruction& decoded : code.instructions) {
    if (decoded.goes == flow::branch) {
      decoded.option = label_places_[decoded.option];
    }
  }
  code.shared_bytes = round_up(code.shared_bytes, shared_granule);
  for (const auto& [declared, address] : shared_variables_) {
    if (declared->elements == 0) {
      code.shared_bytes = round_up(code.shared_bytes, declared->alignment);
    }
  }
  code.frame_bytes = round_up(code.frame_bytes, frame_granule);
}

value translator::temporary(unsigned words) {
  code.register_planes += words;
  return consecutive(code.register_planes - words, words);
}

value translator::constant(u64 bits, unsigned words) {
  value result{{}, words};
  for (unsigned word = 0; word < words; ++word, bits >>= 32) {
    const auto [found, is_new] = constants_.emplace(bits, ~code.constants.size());
    if (is_new) {
      std::fill_n(code.constants.emplace_back().lanes, warp_lanes, bits);
    }
    result.planes[word] = found->second;
  }
  return result;
}

value translator::carry_flag() {
  value& flag = outer_names_["CC.CF"].held;
  return flag = flag.words == 0 ? temporary(1) : flag;
}

u32 translator::new_label() {
  label_places_.push_back(0);
  return label_places_.size() - 1;
}

// A function's parameters lie in local memory, like its variables.
meaning translator::declare(const declaration& declared) {
  if (declared.space == "reg") {
    return {temporary(declared.type.words())};
  }
  if (declared.space == "local" || declared.space == "param") {
    const unsigned offset = round_up(frame_top_, declared.alignment);
    frame_top_ = offset + declared.bytes();
    code.frame_bytes = std::max(code.frame_bytes, frame_top_);
    return {constant(offset, 2), memory_space::local};
  }
  if (declared.space != "shared") {
    return {constant(file_.find_symbol(std::string(declared.name)).address, 2),
            memory_space::global};
  }
  // Every inlined copy of a function has the same shared variables.
  const auto [found, is_new] = shared_variables_.try_emplace(&declared);
  if (is_new) {
    const unsigned offset = round_up(code.shared_bytes, declared.alignment);
    found->second = {constant(offset, 2), memory_space::shared};
    if (declared.elements != 0) {
      code.shared_bytes = offset + declared.bytes();
    } else {
      const plane_index start = found->second.held.planes[0] = temporary(1).planes[0];
      code.presets.push_back({start, [](place at) { return at.code.shared_bytes; }});
    }
  }
  return found->second;
}

meaning translator::look_up(std::string_view name) {
  const std::size_t digits = name.find_last_not_of("0123456789") + 1;
  const unsigned number = std::atoi(name.data() + digits);
  for (std::size_t depth = scopes_.size();
       depth > (calls_.empty() ? 0 : calls_.back().first_scope);) {
    const scope& around = scopes_[--depth];
    if (const auto found = around.names.find(name); found != around.names.end()) {
      return found->second;
    }
    const auto found = around.series.find(name.substr(0, digits));
    if (digits < name.size() && found != around.series.end() && number < found->second.count) {
      return {consecutive(found->second.first + number * found->second.words, found->second.words)};
    }
  }
  return look_up_outside(name);
}

meaning translator::look_up_outside(std::string_view name) {
  if (const auto found = outer_names_.find(name); found != outer_names_.end()) {
    return found->second;
  }
  if (const auto found = special_registers.find(name); found != special_registers.end()) {
    const unsigned words = name == "%clock64" ? 2 : 1;
    const value held = temporary(words);
    for (unsigned word = 0; word < words; ++word) {
      code.presets.push_back({held.planes[word], found->second});
    }
    return outer_names_[name] = {held};
  }
  const declaration* variable = file_.find_variable(name);
  if (variable == nullptr) {
    throw wave_fault{"unknown operand " + std::string(name)};
  }
  return outer_names_[name] = declare(*variable);
}

void translator::branch_to(std::string_view label, instruction& branch) {
  for (auto around = scopes_.rbegin(); around != scopes_.rend(); ++around) {
    if (const auto found = around->labels.find(label); found != around->labels.end()) {
      branch.goes = flow::branch;
      branch.option = found->second;
      return;
    }
  }
  throw wave_fault{"unknown label " + std::string(label)};
}

void translator::return_from_function(instruction& branch) {
  branch.goes = flow::branch;
  branch.option = calls_.back().end_label;
}

void translator::call(const statement& source) {
  const std::vector<operand>& operands = source.operands;
  const bool has_results = operands.at(0).shape == operand::form::group;
  const std::string_view name = operands.at(has_results).name;
  const function* callee = file_.find_function(name);
  if (name == "malloc" || name == "free") {
    throw wave_fault{"malloc in device code is not simulated"};
  }
  const auto is_open = [&](const open_call& open) { return open.callee == callee; };
  if (callee == nullptr || source.guard || std::any_of(calls_.begin(), calls_.end(), is_open)) {
    throw wave_fault{"indirect, recursive, guarded and external calls are not simulated"};
  }
  // The callee's parameters are the very variables that the caller passes.
  scope formals;
  for (std::size_t i = 0; i < callee->results.size(); ++i) {
    formals.names[callee->results[i].name] = look_up(operands[0].parts.at(i).name);
  }
  for (std::size_t i = 0; i < callee->parameters.size(); ++i) {
    formals.names[callee->parameters[i].name] = look_up(operands.back().parts.at(i).name);
  }
  const auto [body, is_new] = bodies_.try_emplace(callee);
  if (is_new) {
    body->second = read_body(callee->body);
  }
  calls_.push_back({callee, scopes_.size(), new_label()});
  scopes_.push_back(std::move(formals));
  translate_scope(body->second);
  scopes_.pop_back();
  label_places_[calls_.back().end_label] = code.instructions.size();
  calls_.pop_back();
}

void translator::translate_scope(const std::vector<statement>& body) {
  scope& own = scopes_.emplace_back();
  const unsigned frame_before = frame_top_;
  for (const statement& line : body) {
    if (line.shape == statement::form::label) {
      own.labels[line.name] = new_label();
    }
  }
  for (const statement& line : body) {
    switch (line.shape) {
      case statement::form::instruction:
        translate_instruction(line);
        break;
      case statement::form::label:
        label_places_[own.labels[line.name]] = code.instructions.size();
        break;
      case statement::form::scope:
        translate_scope(line.body);
        break;
      case statement::form::declaration:
        for (const declaration& declared : line.declared) {
          if (declared.series == 0) {
            own.names[declared.name] = declare(declared);
          } else {
            const value all = temporary(declared.series * declared.type.words());
            own.series[declared.name] = {all.planes[0], declared.series, declared.type.words()};
          }
        }
    }
  }
  frame_top_ = frame_before;
  scopes_.pop_back();
}

void translator::translate_instruction(const statement& source) {
  const std::size_t first = code.instructions.size();
  decoder decoding(*this, source);
  try {
    decoding.decode();
  } catch (const wave_fault& problem) {
    code.instructions.resize(first);
    decoding.emit(report_problem, {}, {}).option = code.problems.size();
    code.problems.emplace_back(problem.message, source.text);
  }
}

}  // namespace wavesim::ptx
