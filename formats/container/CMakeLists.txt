weft_add_room(container)
