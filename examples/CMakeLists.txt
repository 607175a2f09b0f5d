# Each folder is also a project of its own, which builds against an installed Weft.
add_subdirectory(c)
