#pragma once

#include <string_view>
#include <utility>

#include "material/material.h"

namespace weft {

// The keys of `semantics`. A role's first label is the one that is written, and RTXNTC's if it has one.
inline constexpr std::pair<std::string_view, Role> kManifestLabels[] = {
    {"Albedo", Role::color},           {"Color", Role::color},         {"BaseColor", Role::color},
    {"Alpha", Role::opacity},          {"Mask", Role::opacity},        {"AlphaMask", Role::opacity},
    {"Opacity", Role::opacity},        {"Displacement", Role::height}, {"Displ", Role::height},
    {"Height", Role::height},          {"Emissive", Role::emissive},   {"Emission", Role::emissive},
    {"Glossiness", Role::gloss},       {"Gloss", Role::gloss},         {"Smoothness", Role::gloss},
    {"Metalness", Role::metalness},    {"Metallic", Role::metalness},  {"Normal", Role::normal},
    {"Occlusion", Role::occlusion},    {"AO", Role::occlusion},        {"Roughness", Role::roughness},
    {"SpecularColor", Role::specular}, {"Specular", Role::specular},   {"Transmission", Role::transmission},
    {"Cavity", Role::cavity},          {"DataMask", Role::mask},       {"Data", Role::data},
    {"Unused", Role::unused}};

}  // namespace weft
