module example.test/shop

go 1.21

require example.test/lib v0.0.0

replace example.test/lib => ./lib
