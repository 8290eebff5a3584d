// Since version 18, Clang gives this function of fmt 9 another symbol than g++ did in Debian's library.
#include <fmt/format.h>

template void fmt::detail::vformat_to<char>(buffer<char>&, string_view, format_args, locale_ref);
