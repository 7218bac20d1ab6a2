module example.test/invisible

go 1.21
