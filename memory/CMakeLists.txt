winnow_layer(memory winnow_support)
