# Turns the .proto files into TypeScript.
version: v2
clean: true
inputs:
  - directory: proto
plugins:
  - local: protoc-gen-ts_proto
    out: src/generated
    opt:
      - forceLong=bigint
      - outputJsonMethods=false
      - outputServices=grpc-js
      - esModuleInterop=true
