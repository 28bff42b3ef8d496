//! Puts the page into a release build. A debug build reads `dist/` at run time instead.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};

const VERSIONS: &str = include_str!("../../scripts/versions");

fn main() {
    if let Err(error) = embed_page() {
        eprintln!("{error:#}");
        std::process::exit(1);
    }
}

fn embed_page() -> Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(embedded_page)");
    if env::var("PROFILE")? != "release" {
        return Ok(());
    }
    println!("cargo::rustc-cfg=embedded_page");
    println!("cargo::rerun-if-env-changed=DATAFLOW_CONSOLE_DIST");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let dist = match env::var_os("DATAFLOW_CONSOLE_DIST") {
        Some(built) => {
            println!("cargo::rerun-if-changed={}", built.display());
            PathBuf::from(built)
        }
        None => run_trunk(&out)?,
    };
    ensure!(
        dist.join("index.html").is_file(),
        "{} has no index.html.",
        dist.display()
    );

    let page = out.join("page");
    drop(fs::remove_dir_all(&page));
    fs::create_dir(&page)?;
    for file in fs::read_dir(&dist)? {
        let (path, name) =
            file.map(|file| (file.path(), file.file_name().display().to_string()))?;
        if path.is_file() && !name.ends_with(".gz") {
            fs::copy(&path, page.join(&name))?;
            let mut compressed = fs::File::create(page.join(format!("{name}.br")))?;
            brotli::BrotliCompress(
                &mut fs::File::open(&path)?,
                &mut compressed,
                &Default::default(),
            )?;
        }
    }
    Ok(())
}

fn pinned(tool: &str) -> Result<&'static str> {
    VERSIONS
        .lines()
        .find_map(|line| line.strip_prefix(tool)?.strip_prefix('='))
        .with_context(|| format!("scripts/versions has no {tool}."))
}

fn run_trunk(out: &Path) -> Result<PathBuf> {
    let trunk = pinned("TRUNK")?;
    let binaryen = pinned("BINARYEN")?;
    let how_to_install = format!(
        "The page is built with Trunk {trunk} for the WebAssembly target. Install both, then try again:

    rustup target add wasm32-unknown-unknown
    cargo install --locked trunk@{trunk}

Or run `make install` in a clone, which sets them up."
    );
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    for source in [
        "src",
        "style",
        "index.html",
        "Trunk.toml",
        "Cargo.lock",
        "crates/core",
    ] {
        println!(
            "cargo::rerun-if-changed={}",
            workspace.join(source).display()
        );
    }
    let dist = out.join("dist");
    let status = Command::new("trunk")
        .args(["build", "--release", "--dist"])
        .arg(&dist)
        .current_dir(workspace)
        .env("TRUNK_REQUIRED_VERSION", format!("={trunk}"))
        // Trunk downloads this wasm-opt, and Cargo.lock's wasm-bindgen, unless PATH has those versions.
        .env("TRUNK_TOOLS_WASM_OPT", format!("version_{binaryen}"))
        // The outer cargo holds the lock on its own folder, and its flags are for another target.
        .env("CARGO_TARGET_DIR", out.join("target"))
        .env_remove("CARGO_ENCODED_RUSTFLAGS")
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .stdout(std::io::stderr())
        .status()
        .with_context(|| format!("{how_to_install}\n\nTrunk could not be started"))?;
    ensure!(
        status.success(),
        "Trunk failed, as shown above. {how_to_install}"
    );
    Ok(dist)
}
