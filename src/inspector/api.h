// The JSON API of docs/inspector.md, apart from HTTP.
#pragma once

#include <memory>

#include "inspector/session.h"

namespace siphon::inspector {

class Api {
 public:
  explicit Api(std::vector<std::string> source_folders)
      : source_folders_(std::move(source_folders)) {}

  // These replace the session. They give what went wrong, if so.
  std::string Open(Link link, SessionOptions options);
  std::string StartExample(const std::string& name);

  // Nothing if there is no such request.
  std::optional<std::string> Get(const std::string& name, const Arguments& arguments,
                                 const GivesUp& gives_up);
  std::optional<std::string> Post(const std::string& name, const Arguments& arguments);

  std::shared_ptr<Session> session();

 private:
  const std::vector<std::string> source_folders_;
  std::mutex lock_;
  std::shared_ptr<Session> session_;
};

}  // namespace siphon::inspector
