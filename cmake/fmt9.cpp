// Debian 12 has fmt 9 as a shared library only, and its header-only mode slows every file that formats. So
// its out-of-line half is compiled here, once, with the templates that its headers leave to the library.
#include <fmt/format-inl.h>

namespace fmt::detail {

template thousands_sep_result<char> thousands_sep_impl<char>(locale_ref);
template char decimal_point_impl<char>(locale_ref);
template dragonbox::decimal_fp<float> dragonbox::to_decimal<float>(float) noexcept;
template dragonbox::decimal_fp<double> dragonbox::to_decimal<double>(double) noexcept;

} // namespace fmt::detail
