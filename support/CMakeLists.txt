winnow_layer(support fmt::fmt Threads::Threads)
