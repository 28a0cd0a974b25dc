winnow_layer(threads winnow_memory)
