// One attribute as text, in the manner of javap -v.
#pragma once

#include <string>
#include <vector>

#include "classfile/class_file.h"
#include "metaspace/constant_pool.h"

namespace siphon::probe {

// Nothing may have checked the body, so it may end anywhere and name any constant.
std::vector<std::string> LinesOfAttribute(const ConstantPool& pool, std::string_view name,
                                          Bytes body);

}  // namespace siphon::probe
