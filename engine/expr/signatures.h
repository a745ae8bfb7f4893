#pragma once

#include "expr/expression.h"

#include <map>

namespace crossings::expr {

struct Signature {
    std::size_t least = 0;
    std::size_t most = 0;
    Exprs defaults;     ///< Of the parameters after the first `least`.
    std::string sameAs; ///< The function of which this is a second name.
};

/// By name, from pyspark/sql/signatures.txt, which Python reads too.
std::map<std::string, Signature> readSignatures();

} // namespace crossings::expr
