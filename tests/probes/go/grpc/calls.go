package peer

import (
	"context"
	"net/http"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"
)

func Invoke(ctx context.Context, conn *grpc.ClientConn, method string) error {
	return conn.Invoke(ctx, method, &emptypb.Empty{}, &emptypb.Empty{}) // site: grpc
}

func Status(client *http.Client, url string) (string, error) {
	response, err := client.Get(url) // site: http2
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	return response.Proto + " " + response.Status, nil
}
