// The line about each compilation, for -XX:+PrintCompilation, -XX:+LogCompilation and -Xlog:jit*.
#pragma once

#include <string_view>

namespace siphon {

bool ReportsCompilations();
void ReportCompilation(std::string_view line);

}  // namespace siphon
