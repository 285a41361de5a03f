#include "classfile/bytecodes.h"

namespace siphon {

const OpInfo kOpInfo[kOpCount] = {
#define SIPHON_OP(id, mnemonic, length, pops, pushes) {mnemonic, length, pops, pushes},
    SIPHON_BYTECODES(SIPHON_OP)
#undef SIPHON_OP
};

}  // namespace siphon
