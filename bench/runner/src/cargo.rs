//! Running cargo and other programs.

use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{collections::BTreeSet, env};

/// The folder of the benchmarks' workspace.
pub fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the runner is in a workspace")
}

/// The target folder that the runner was built in, which the contenders share.
fn target() -> Result<PathBuf> {
    Ok(env::current_exe()?.ancestors().nth(2).context("the runner is in no target folder")?.into())
}

pub fn binary(name: &str) -> Result<PathBuf> {
    Ok(env::current_exe()?.with_file_name(name))
}

/// A cargo command on the release profile of one package.
pub fn command(verb: &str, workspace: &Path, package: &str, target: &Path) -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    command.args([verb, "--release", "--package", package]);
    command.arg("--manifest-path").arg(workspace.join("Cargo.toml"));
    command.arg("--target-dir").arg(target);
    command
}

/// Builds each package alone, so that none turns on a feature in another's dependencies.
pub fn build<'a>(packages: impl IntoIterator<Item = &'a str>) -> Result<()> {
    for package in BTreeSet::from_iter(packages) {
        output(command("build", workspace(), package, &target()?).arg("--bins"))?;
    }
    Ok(())
}

/// Runs a program to its end and returns what it printed. Its messages go to ours.
pub fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("cannot run {program}: is it installed?"))?;
    ensure!(output.status.success(), "{program} ended with {}", output.status);
    Ok(String::from_utf8(output.stdout)?)
}
