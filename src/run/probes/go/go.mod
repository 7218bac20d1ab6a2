module chaos-edge/probe

go 1.21
