#pragma once

namespace weft::encoder {

enum class Effort { fast, standard, best };

}  // namespace weft::encoder
