find_package(TBB REQUIRED)
find_package(nlohmann_json REQUIRED)

winnow_layer(gc winnow_threads TBB::tbb nlohmann_json::nlohmann_json)
