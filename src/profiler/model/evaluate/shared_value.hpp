#pragma once

#include <memory>

#include "model/evaluate/value.hpp"

namespace coalesce::model {

// As std::make_shared, from a pool: malloc would take a fifth of the model's time.
std::shared_ptr<Value> share(const Value& value);

}  // namespace coalesce::model
