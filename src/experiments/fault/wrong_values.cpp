#include "experiments/fault/locate.hpp"
#include "experiments/fault/rounding.hpp"

namespace paceline {
namespace {

using Errors = std::map<ir::NodeId, double>; // relative ones

Result<Errors> errors_of(const std::map<ir::Port, Value>& actual, const Specimen& specimen) {
  Errors errors;
  for (const auto& [port, value] : actual) {
    const double error = TRY(deviations_of({value}, {specimen.values.at.at(port)})).front().relative();
    errors[port.node] = std::max(errors[port.node], error);
  }
  return errors;
}

double largest_among(const Errors& errors, const ir::Nodes& nodes) {
  double largest = 0;
  for (const ir::NodeId id : nodes) {
    largest = std::max(largest, errors.contains(id) ? errors.at(id) : 0);
  }
  return largest;
}

// For a fault that disappears when intermediate values are returned. `last` are the operations that give the
// wrong output.
std::optional<ir::Piece> find_hidden(const Inquest& inquest, const Flow& flow, Reducer& reducer,
                                     const ir::Nodes& last) {
  const ir::Piece whole = inquest.bad.whole(flow);
  for (const ir::NodeId end : last) {
    // If this piece is the whole model, the case has already shown that it is wrong.
    const ir::Piece alone = piece_with(flow, with_ancestors(flow, {end}));
    if (alone == whole || reducer.shows(alone)) {
      if (const auto window = reducer.window_at(reducer.first_wrong_value(end))) {
        return reducer.pruned(*window);
      }
    }
  }
  if (reducer.shows(whole)) {
    return reducer.pruned(whole);
  }
  return reducer.smallest();
}

ir::Nodes sources_of_output(const Inquest& inquest, std::size_t output) {
  const ir::Graph& graph = inquest.bad.graph;
  return output < graph.returned.size() ? graph.sources_of(graph.returned[output]) : graph.exits();
}

class WrongValues {
public:
  WrongValues(Inquest& inquest, const Complaint& complaint)
    : m_inquest(inquest),
      m_complaint(complaint),
      m_bad(inquest.bad),
      m_flow(m_bad.flow_for(Symptom::Kind::wrong_values)),
      m_reducer(m_flow, inquest.tester()),
      m_watched(m_bad.watched()),
      m_last(complaint.is_first_call ? sources_of_output(inquest, complaint.worst()) : m_bad.graph.exits()) {
    std::erase_if(m_watched, [&](ir::NodeId id) { return !m_bad.knows(id); });
  }

  Result<Located> locate() {
    // The compiler may fail on the module that returns every intermediate value.
    const Result<KnownValues> observed = m_bad.observe(m_watched, m_inquest.bench);
    m_inquest.report("captured the intermediate values of the failing build");
    m_errors = observed ? TRY(errors_of(observed->at, m_bad)) : Errors();
    const ir::Nodes exits = m_bad.graph.exits();
    const double at_exits = std::max(largest_among(m_errors, exits), m_bad.epsilon_of(exits));
    if (!observed || m_complaint.error() > k_beyond_rounding * at_exits) {
      return locate_hidden();
    }
    return locate_visible();
  }

private:
  bool has_other_source() const { return m_inquest.good && m_inquest.good->has_other_source; }

  std::string_view why_no_piece_is_wrong() const {
    if (!m_complaint.is_first_call) {
      return "the first call's results are right; the difference is in a changed argument or a later call";
    }
    return has_other_source()
             ? "the operations common to both sources agree, so check which values each function returns"
             : "once they are cut out, its operations give the right values, even all together";
  }

  Result<Located> locate_hidden() {
    m_inquest.noise = m_errors;
    const auto piece = find_hidden(m_inquest, m_flow, m_reducer, m_last);
    if (!piece) {
      return unless_sensitive(why_no_piece_is_wrong());
    }
    return judged(*piece);
  }

  Result<Located> locate_visible() {
    constexpr std::size_t k_most_suspects = 8;
    const Result<Errors> local = local_errors();
    std::optional<ir::Piece> roughest;
    std::optional<std::string> doubt;
    ir::Nodes suspects = suspects_by(local.value_or(Errors()));
    if (suspects.size() > k_most_suspects) {
      suspects.resize(k_most_suspects);
      doubt = "too many operations are further off than rounding usually leaves them";
    }
    for (const ir::NodeId suspect : suspects) {
      set_noise_up_to(suspect);
      const std::optional<ir::Piece> window = m_reducer.window_at(suspect);
      if (!window) {
        doubt =
          "an intermediate value is wrong in the whole model, but right in every piece that was cut out";
        continue;
      }
      Located found = TRY(judged(m_reducer.pruned(*window)));
      if (found.status != FaultStatus::rounding) {
        return found;
      }
      roughest = roughest.value_or(found.piece.value_or(ir::Piece()));
    }
    if (!local) {
      doubt =
        "its operations could not be tried one by one: " + std::string(first_line(local.error().message));
    }
    if (doubt || m_inquest.bench.is_out_of_time()) {
      return unless_sensitive(doubt.value_or(""));
    }
    if (std::ranges::any_of(m_bad.watched(), [&](ir::NodeId id) { return !m_bad.knows(id); })) {
      m_inquest.fault.notes.emplace_back("The good side has no value for some operations, which were checked "
                                         "together with the operations that use them.");
    }
    if (has_other_source() && !roughest && local && !local->empty()) {
      roughest = {{std::ranges::max_element(*local, {}, &Errors::value_type::second)->first}};
      m_inquest.fault.notes.emplace_back(
        "If you changed that operation or a constant of it, the change is no larger than rounding.");
    }
    return Located{FaultStatus::rounding, roughest};
  }

  // The error of each operation when it is given the right inputs.
  Result<Errors> local_errors() {
    ir::Nodes fed = m_watched;
    // Constants and small integer tensors are not fed in. Those are often sizes, which are exact, and whose
    // origin the compiler may need to see.
    std::erase_if(fed, [&](ir::NodeId id) {
      const ir::Node& node = m_bad.graph.nodes[id];
      const TensorType& type = m_bad.values.at.at({id, node.outputs.front()}).type;
      return node.is_constant || (!type.element.is_float() && type.shape.size() < 2);
    });
    const ir::Cut made = m_bad.cut({with_ancestors(m_flow, m_watched), m_watched}, fed);
    const Returned returned =
      TRY(m_inquest.bench.compile_and_call(m_bad.recipe, TRY(m_bad.excerpt_of(made, m_inquest.bench))));
    m_inquest.report("tried each operation on the right inputs");
    std::map<ir::Port, Value> actual;
    for (std::size_t i = 0; i < made.results.size(); ++i) {
      actual[made.results[i]] = returned.values[i];
    }
    return errors_of(actual, m_bad);
  }

  // The largest error among an operation's inputs. An input without a known value is replaced by its own
  // inputs.
  double inherited_by(ir::NodeId id) const {
    std::set<ir::NodeId> seen;
    for (ir::Nodes open = m_flow[id].inputs; !open.empty();) {
      const ir::NodeId input = open.back();
      open.pop_back();
      if (seen.insert(input).second && !m_flow[input].can_feed) {
        append(open, m_flow[input].inputs);
      }
    }
    const ir::Nodes nearest(seen.begin(), seen.end());
    return std::max(largest_among(m_errors, nearest), m_bad.epsilon_of(nearest));
  }

  // The operations whose errors reach the wrong output without being cancelled on the way.
  std::set<ir::NodeId> harmful() const {
    std::set<ir::NodeId> found(m_last.begin(), m_last.end());
    for (ir::NodeId id = m_flow.size(); id-- > 0;) {
      for (const ir::NodeId input : found.contains(id) ? m_flow[id].inputs : ir::Nodes()) {
        if (!m_errors.contains(input) || m_errors.at(input) > 2 * m_bad.epsilon_of(input)) {
          found.insert(input);
        }
      }
    }
    return found;
  }

  // The suspects among the harmful operations: first those that are wrong by themselves, worst first, and
  // then those at which the error jumps.
  ir::Nodes suspects_by(const Errors& local) const {
    ir::Nodes alone;
    ir::Nodes jumping;
    for (const ir::NodeId id : harmful()) {
      const double epsilon = m_bad.epsilon_of(id);
      const double error = largest_among(m_errors, {id});
      if (largest_among(local, {id}) > m_inquest.slack * epsilon) {
        alone.push_back(id);
      } else if (error > k_beyond_rounding * epsilon && error > k_beyond_rounding * inherited_by(id)) {
        jumping.push_back(id);
      }
    }
    std::ranges::stable_sort(alone, std::greater(), [&](ir::NodeId id) { return local.at(id); });
    append(alone, jumping);
    return alone;
  }

  void set_noise_up_to(ir::NodeId suspect) {
    m_inquest.noise = {m_errors.begin(), m_errors.lower_bound(suspect)};
    m_inquest.noise[suspect] = m_bad.epsilon_of(suspect) > 0 ? inherited_by(suspect) : 0;
  }

  Result<Located> judged(const ir::Piece& piece) {
    const Result<Rounding> rounding = judge_rounding(m_inquest, piece);
    if (rounding == Rounding::is_the_cause) {
      m_has_cleared = true;
      return Located{FaultStatus::rounding, piece};
    }
    if (rounding == Rounding::is_ruled_out ||
        (m_inquest.bench.is_out_of_time() &&
         is_far_beyond_rounding(m_complaint.error(), m_bad.epsilon_of(piece.operations)))) {
      return Located{FaultStatus::located, piece};
    }
    m_inquest.fault.notes.emplace_back("These operations give the difference, but rounding could not be "
                                       "ruled out as its cause.");
    return Located{FaultStatus::unknown, piece};
  }

  Result<Located> unless_sensitive(std::string_view why) {
    if (const auto piece = m_reducer.smallest();
        piece && !m_has_cleared && m_inquest.bench.is_out_of_time()) {
      return judged(*piece);
    }
    if (is_as_sensitive(m_inquest, m_complaint).value_or(false)) {
      return Located{FaultStatus::rounding};
    }
    return bad_input("{}", why);
  }

  Inquest& m_inquest;
  const Complaint& m_complaint;
  const Specimen& m_bad;
  Flow m_flow;
  Reducer m_reducer;
  ir::Nodes m_watched;
  ir::Nodes m_last;           // the operations that give the wrong output
  bool m_has_cleared = false; // some piece's error turned out to be only rounding
  Errors m_errors;            // when every value is returned
};

} // namespace

Result<Located> locate_wrong_values(Inquest& inquest, const Complaint& complaint) {
  return WrongValues(inquest, complaint).locate();
}

Result<Located> locate_nan(Inquest& inquest) {
  Specimen& bad = inquest.bad;
  for (const auto& [port, input] : bad.values.at) {
    if (input.type.element.bits > 0 && bad.graph.nodes[port.node].role == ir::Role::argument &&
        has_nan(TRY(tensor_in(input)))) {
      return bad_input("input {} has a NaN already", port.node + 1);
    }
  }
  // Up to the first NaN, the bad side's own values can serve as inputs.
  KnownValues observed = TRY(bad.observe(bad.watched(), inquest.bench));
  inquest.report("captured the intermediate values");
  const Flow all = bad.flow_for(Symptom::Kind::nan);
  const ir::Nodes last =
    sources_of_output(inquest, inquest.complaint ? inquest.complaint->worst() : SIZE_MAX);
  const ir::Nodes behind = with_ancestors(all, last);
  ir::Nodes with_nan;
  for (const auto& [port, value] : observed.at) {
    if (std::ranges::binary_search(behind, port.node) && has_nan(TRY(tensor_in(value)))) {
      with_nan.push_back(port.node);
    }
  }
  std::erase_if(observed.at,
                [&](const auto& known) { return std::ranges::binary_search(with_nan, known.first.node); });
  bad.values.add(observed);

  // A NaN that is masked out later does no harm, so the search goes back from the output.
  const auto first_with_nan = [&](const ir::Nodes& nodes) {
    const auto found = std::ranges::find_first_of(nodes, with_nan);
    return found == nodes.end() ? std::nullopt : std::optional(*found);
  };
  std::optional<ir::NodeId> origin;
  for (auto node = first_with_nan(last); node; node = first_with_nan(all[*node].inputs)) {
    origin = node;
  }
  const Flow flow = bad.flow_for(Symptom::Kind::nan);
  Reducer reducer(flow, inquest.tester());
  std::optional<ir::Piece> piece = origin ? reducer.window_at(*origin) : std::nullopt;
  piece = piece ? reducer.pruned(*piece) : find_hidden(inquest, flow, reducer, last);
  if (!piece) {
    return bad_input("no piece of the source gives a NaN, not even the whole function");
  }
  return Located{FaultStatus::located, piece};
}

} // namespace paceline
