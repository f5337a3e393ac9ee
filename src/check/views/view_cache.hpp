#pragma once

#include <map>

#include "check/frontend/parse.hpp"

namespace check {

// Parses each view of a file when it is first asked for.
class ViewCache {
 public:
  explicit ViewCache(ViewRequest request) : request_(std::move(request)) {}

  const ViewFacts& operator[](const View& view) {
    const auto known = views_.find(view);
    if (known != views_.end()) return known->second;
    request_.view = view;
    return views_.emplace(view, parse_view(request_)).first->second;
  }

  const std::map<View, ViewFacts>& parsed() const { return views_; }

 private:
  ViewRequest request_;
  std::map<View, ViewFacts> views_;
};

}  // namespace check
