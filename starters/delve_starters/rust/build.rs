//! Turns the .proto files into Rust. protox stands in for protoc.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=proto");
    let files =
        ["arena", "fortune", "generic", "uncharted"].map(|name| format!("delve_arena/v1/{name}.proto"));
    tonic_prost_build::configure().build_server(false).compile_fds(protox::compile(files, ["proto"])?)?;
    Ok(())
}
