# Writes OUTPUT, which defines kEncoderVersion: a hash of all that can change a material's file, and of as
# little else as can be told apart. INPUTS sets TOOLS, and FILES, which are relative to ROOT. What those
# include is hashed too.
cmake_minimum_required(VERSION 3.25)
include(${INPUTS})

# What cannot change a file. Anything new is hashed until it is named here.
set(harmless
  "(CMakeLists\\.txt|\\.cmake|\\.map|\\.md)$"  # What these give the compiler is in TOOLS.
  "^(platform|codegen|gpu/include)/"
  "^formats/settings/"                         # Options are in the key as values.
  "^formats/(image|gltf|manifest)/[a-z_]*writer"
  "^pipeline/(output_kinds|weft_file|compress/depfile|compress/model_output)\\.")
list(JOIN harmless "|" harmless)

set(hashes "")
set(seen "")
while(FILES)
  list(POP_FRONT FILES file)
  if(file IN_LIST seen OR file MATCHES "${harmless}" OR NOT EXISTS "${ROOT}/${file}")
    continue()
  endif()
  list(APPEND seen ${file})
  file(READ "${ROOT}/${file}" text)

  string(REGEX MATCHALL "#include \"[^\"]+" headers "${text}")
  list(TRANSFORM headers REPLACE "#include \"" "")
  # The rest of batch only decides what is built, and where it goes.
  list(FILTER headers EXCLUDE REGEX "^pipeline/batch/")
  list(TRANSFORM headers REPLACE "\\.h$" ".cpp" OUTPUT_VARIABLE bodies)
  list(APPEND FILES ${headers} ${bodies})

  # Comments and layout go. After code, // with a quote or a star behind it may not start a comment, and stays.
  string(REGEX REPLACE "\n[ \t]*//[^\n]*" "" text "\n${text}\n")
  string(REGEX REPLACE "//[^\"*\n]*\n" "\n" text "${text}")
  # So do the folders, which the order of includes follows.
  string(REGEX REPLACE "#include \"[^\"\n]+\"" "" text "${text}")
  list(TRANSFORM headers REPLACE ".*/" "")
  list(SORT headers)
  string(REGEX REPLACE "[ \t\r]*\n[ \t\r\n]*" "\n" text "${text}")
  string(SHA256 hash "${headers}${text}")
  list(APPEND hashes ${hash})
endwhile()

list(SORT hashes)
string(SHA256 version "${TOOLS};${hashes}")
string(SUBSTRING ${version} 0 32 version)
file(WRITE ${OUTPUT} "namespace weft::batch {\nextern const char* const kEncoderVersion = \"${version}\";\n}\n")
