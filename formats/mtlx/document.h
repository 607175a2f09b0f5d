// A MaterialX file's elements, with those of the files that it includes. Errors are std::runtime_error.
#pragma once

#include <deque>
#include <map>
#include <pugixml.hpp>

#include "formats/mtlx/mtlx.h"

namespace weft {

class MtlxDocument {
 public:
  MtlxDocument(const MtlxFile& file, const MtlxIncluder& include, Notes& notes);

  [[nodiscard]] pugi::xml_node root() const { return parts_.front().xml.document_element(); }
  // The file and line.
  [[nodiscard]] std::string where(pugi::xml_node element) const;
  // The path from the first file's folder to that of the element's file.
  [[nodiscard]] const std::filesystem::path& folder_of(pugi::xml_node element) const;
  // The child of `scope` with this name, or null. The top levels of all of the files are one scope.
  [[nodiscard]] pugi::xml_node find(pugi::xml_node scope, std::string_view name);

 private:
  struct Part {
    [[nodiscard]] std::string where(ptrdiff_t offset) const;

    std::string name;
    std::filesystem::path folder;
    std::vector<ptrdiff_t> line_ends;
    pugi::xml_document xml;
  };

  void add_part(const MtlxFile& file, const std::filesystem::path& folder, Notes& notes);
  [[nodiscard]] const Part& part_of(pugi::xml_node element) const;

  std::deque<Part> parts_;
  std::map<pugi::xml_node, std::map<std::string_view, pugi::xml_node>> scopes_;
};

}  // namespace weft
