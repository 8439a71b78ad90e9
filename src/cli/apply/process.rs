//! Runs the user's Terraform, and never leaves it behind.
//!
//! A second interrupt makes Terraform quit without saving its state, so each one has to reach it exactly once. With a
//! terminal on standard input it stays in our process group, which gets Ctrl-C as a whole. Otherwise it has a group
//! of its own, and we pass the signal on.

use std::{
    io::{self, IsTerminal, Read, Write},
    process::{self, Child, ExitStatus, Stdio},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::Duration,
};

use signal_hook::consts::{SIGINT, SIGTERM};

use crate::{
    cli::{Error, output},
    load,
    runbook::{Call, Command, Setting, Step, Word},
};

const PAUSE: Duration = Duration::from_millis(10);

pub(super) struct Runner {
    is_approved: bool,
    has_terminal: bool,
    /// Each is set by its signal, and cleared once that is dealt with.
    interrupt: Arc<AtomicBool>,
    termination: Arc<AtomicBool>,
    /// Either has come.
    is_stopped: Arc<AtomicBool>,
}

#[derive(Eq, PartialEq)]
pub(super) enum Ended {
    Well,
    /// With what it wrote to standard error.
    Badly(String),
    Interrupted,
}

impl Runner {
    pub(super) fn new(is_approved: bool) -> Result<Self, Error> {
        let (interrupt, termination, is_stopped): (Arc<_>, Arc<_>, Arc<_>) = Default::default();
        for (signal, flag) in
            [(SIGINT, &interrupt), (SIGTERM, &termination), (SIGINT, &is_stopped), (SIGTERM, &is_stopped)]
        {
            signal_hook::flag::register(signal, Arc::clone(flag)).map_err(Error::Signals)?;
        }
        Ok(Self { is_approved, has_terminal: io::stdin().is_terminal(), interrupt, termination, is_stopped })
    }

    pub(super) fn step(&self, step: &Step) -> Result<Ended, Error> {
        for command in &step.commands {
            let ended = match command {
                Command::Run(call) => self.shown(call)?,
                Command::RunOr(call, check) => match self.shown(call)? {
                    Ended::Badly(_) if self.succeeds(check)? => Ended::Well,
                    ended => ended,
                },
                Command::Confirm(question) if !self.is_approved => ask(question),
                _ => Ended::Well,
            };
            if ended != Ended::Well {
                return Ok(ended);
            }
        }
        Ok(Ended::Well)
    }

    /// The user sees all that it prints, and answers its questions.
    fn shown(&self, call: &Call) -> Result<Ended, Error> {
        let (status, _, said) = self.run(call, true)?;
        Ok(match status.success() {
            _ if self.is_stopped.load(Ordering::SeqCst) => Ended::Interrupted,
            true => Ended::Well,
            false => Ended::Badly(said),
        })
    }

    pub(super) fn succeeds(&self, call: &Call) -> Result<bool, Error> {
        Ok(self.run(call, false)?.0.success())
    }

    /// What it prints, which may be a secret.
    pub(super) fn output(&self, call: &Call) -> Result<String, Error> {
        let (status, printed, said) = self.run(call, false)?;
        if status.success() {
            return Ok(printed);
        }
        output::aside(&said);
        Err(Error::Terraform(call.title()))
    }

    fn run(&self, call: &Call, is_shown: bool) -> Result<(ExitStatus, String, String), Error> {
        if self.is_stopped.load(Ordering::SeqCst) {
            return Err(Error::Stopped);
        }
        let failed = |cause| Error::Start(call.title(), cause);
        let mut command = self.command(call);
        let (input, printed) =
            if is_shown { (Stdio::inherit(), Stdio::inherit()) } else { (Stdio::null(), Stdio::piped()) };
        let mut child =
            command.stdin(input).stdout(printed).stderr(Stdio::piped()).spawn().map_err(failed)?;
        let (printed, said) = (child.stdout.take(), child.stderr.take());
        thread::scope(|threads| {
            let printed = threads.spawn(|| collect(printed, false));
            let said = threads.spawn(|| collect(said, is_shown));
            let status = self.wait(&mut child).map_err(failed)?;
            Ok((status, printed.join().unwrap_or_default(), said.join().unwrap_or_default()))
        })
    }

    fn command(&self, call: &Call) -> process::Command {
        let mut words = call.words.iter().filter_map(|word| match word {
            Word::Text(text) => Some(text.clone()),
            Word::Flag(flag, value) => Some(format!("{flag}={value}")),
            Word::Approval => self.is_approved.then(|| "-auto-approve".into()),
            // Only a printed command hides a value.
            Word::Secret(..) => None,
        });
        let mut command = process::Command::new(words.next().unwrap_or_default());
        command.args(words).current_dir(call.folder.as_deref().unwrap_or("."));
        command.envs(
            call.environment.iter().filter_map(|(name, it)| {
                if let Setting::Text(text) = it { Some((name, text)) } else { None }
            }),
        );
        #[cfg(unix)]
        if !self.has_terminal {
            std::os::unix::process::CommandExt::process_group(&mut command, 0);
        }
        command
    }

    fn wait(&self, child: &mut Child) -> io::Result<ExitStatus> {
        loop {
            if let Some(status) = child.try_wait()? {
                return Ok(status);
            }
            let [interrupt, termination] =
                [&self.interrupt, &self.termination].map(|it| it.swap(false, Ordering::SeqCst));
            if termination || (interrupt && !self.has_terminal) {
                self.interrupt(child);
            }
            thread::sleep(PAUSE);
        }
    }

    #[cfg(unix)]
    fn interrupt(&self, child: &Child) {
        use rustix::process::{Pid, Signal, kill_process, kill_process_group};
        // It may have ended just now.
        let _ = if self.has_terminal { kill_process } else { kill_process_group }(
            Pid::from_child(child),
            Signal::INT,
        );
    }

    /// The console gives Ctrl-C to each of its processes.
    #[cfg(not(unix))]
    fn interrupt(&self, _: &Child) {}
}

fn ask(question: &str) -> Ended {
    output::aside(question);
    let mut answer = String::new();
    if io::stdin().read_line(&mut answer).is_ok() && answer.trim() == "yes" {
        Ended::Well
    } else {
        Ended::Badly(String::new())
    }
}

/// It reads to the end whatever becomes of our own stream, since Terraform would die of a closed pipe.
fn collect(stream: Option<impl Read>, is_shown: bool) -> String {
    let (mut all, mut piece) = (Vec::new(), [0; 8192]);
    let Some(mut stream) = stream else { return String::new() };
    loop {
        match stream.read(&mut piece) {
            Ok(length @ 1..) => {
                all.extend(&piece[..length]);
                let _ = is_shown.then(|| io::stderr().write_all(&piece[..length]));
            }
            Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
            _ => return load::decode(&all),
        }
    }
}
