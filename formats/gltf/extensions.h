// What a glTF model's extensions say about its textures from outside its materials.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "formats/json/json.h"

namespace weft {

[[nodiscard]] std::optional<JsonValue> find_extension(const JsonValue& object, std::string_view name);

// Whether Weft reads the extension, or knows that it says nothing about textures.
[[nodiscard]] bool is_known_extension(std::string_view name);

// The first extension on the object that Weft does not know, and that may therefore mean anything.
[[nodiscard]] std::optional<JsonValue> find_unknown_extension(const JsonValue& object);

// The model's scripts, if they mention a texture's transform.
[[nodiscard]] std::optional<JsonValue> find_moving_scripts(const JsonValue& root);

// Warns of extensions that may change how the textures are drawn in ways that Weft cannot follow.
void note_unread_extensions(const JsonValue& root, Notes& notes);

// For each JSON pointer that an animation changes, a text that is equal for those that change alike.
[[nodiscard]] std::map<std::string, std::string> animated_pointers(const JsonValue& root, Notes& notes);

}  // namespace weft
