// A gRPC server, or a client that prints what became of each case. Its twins in JavaScript and Python print the same.
package main

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/encoding/gzip"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

const limit = 1 << 24

// textCodec sends strings as they are, so that no .proto file is needed.
type textCodec struct{}

func (textCodec) Name() string                  { return "proto" }
func (textCodec) Marshal(v any) ([]byte, error) { return []byte(v.(string)), nil }
func (textCodec) Unmarshal(data []byte, v any) error {
	*v.(*string) = string(data)
	return nil
}

func handle(_ any, stream grpc.ServerStream) error {
	method, _ := grpc.MethodFromServerStream(stream)
	var all, message string
	for stream.RecvMsg(&message) == nil {
		all += message
		if method == "/test.Echo/Chat" {
			stream.SendMsg(message)
		}
	}
	switch {
	case method == "/test.Echo/List":
		for _, letter := range "abcde" {
			stream.SendMsg(string(letter))
		}
	case all == "missing":
		stream.SetTrailer(metadata.MD{"x-case": metadata.ValueFromIncomingContext(stream.Context(), "x-case")})
		return status.Error(codes.NotFound, "50% déjà")
	case all == "slow":
		<-stream.Context().Done()
		return stream.Context().Err()
	case method != "/test.Echo/Chat":
		return stream.SendMsg(all)
	}
	return nil
}

func serve() {
	listener, _ := net.Listen("tcp", "127.0.0.1:0")
	fmt.Println(listener.Addr().(*net.TCPAddr).Port)
	grpc.NewServer(grpc.ForceServerCodec(textCodec{}), grpc.MaxRecvMsgSize(limit), grpc.UnknownServiceHandler(handle)).
		Serve(listener)
}

func show(reply string, err error) string {
	if err == nil || err == io.EOF {
		return reply
	}
	return strings.TrimSpace(fmt.Sprintf("%s status %d", reply, status.Code(err)))
}

func play(address, security, policy string) {
	creds := insecure.NewCredentials()
	if security == "tls" {
		creds = credentials.NewTLS(nil)
	}
	conn, _ := grpc.NewClient(address, grpc.WithTransportCredentials(creds), grpc.WithDefaultServiceConfig(policy),
		grpc.WithDisableServiceConfig(),
		grpc.WithDefaultCallOptions(grpc.ForceCodec(textCodec{}), grpc.MaxCallRecvMsgSize(limit)))
	named := func(name string) context.Context {
		return metadata.AppendToOutgoingContext(context.Background(), "x-case", name)
	}
	get := func(ctx context.Context, request string, options ...grpc.CallOption) (reply string, err error) {
		err = conn.Invoke(ctx, "/test.Echo/Get", request, &reply, options...)
		return
	}
	open := func(ctx context.Context, method string, messages ...string) grpc.ClientStream {
		stream, _ := conn.NewStream(ctx, &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}, "/test.Echo/"+method)
		for _, message := range messages {
			stream.SendMsg(message)
		}
		if method != "Chat" {
			stream.CloseSend()
		}
		return stream
	}
	read := func(stream grpc.ClientStream, onMessage func(string)) string {
		for text, message := "", ""; ; onMessage(text) {
			if err := stream.RecvMsg(&message); err != nil {
				return show(text, err)
			}
			text += message
		}
	}

	fmt.Println("unary", show(get(named("unary"), "hi")))
	var trailer metadata.MD
	_, missing := get(named("error"), "missing", grpc.Trailer(&trailer))
	fmt.Println("error", show("", missing), status.Convert(missing).Message(), trailer["x-case"][0])
	fmt.Println("large", len(show(get(named("large"), strings.Repeat("x", 5e6)))))
	zipped := grpc.UseCompressor(gzip.Name)
	fmt.Println("compressed", len(show(get(named("compressed"), strings.Repeat("x", 1e5), zipped))))
	soon, stop := context.WithTimeout(named("deadline"), 200*time.Millisecond)
	defer stop()
	fmt.Println("deadline", show(get(soon, "slow")))
	for _, name := range []string{"list", "cut"} {
		fmt.Println(name, read(open(named(name), "List", ""), func(string) {}))
	}
	fmt.Println("join", read(open(named("join"), "Join", "a", "b", "c"), func(string) {}))
	for _, name := range []string{"chat", "cancel"} {
		ctx, cancel := context.WithCancel(named(name))
		chat := open(ctx, "Chat", "a")
		fmt.Println(name, read(chat, func(text string) {
			if text == "a" {
				chat.SendMsg("b")
			} else if name == "cancel" {
				cancel()
			} else {
				chat.CloseSend()
			}
		}))
		cancel()
	}
	for _, name := range []string{"retry", "pushback", "stream-drop", "connection-drop", "goaway", "after"} {
		fmt.Println(name, show(get(named(name), "hi")))
	}
}

func main() {
	if len(os.Args) == 1 {
		serve()
	} else {
		play(os.Args[1], os.Args[2], os.Args[3])
	}
}
