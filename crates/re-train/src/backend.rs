//! Choosing among the back ends that were compiled in, and their devices.
//!
//! GPUs run without Burn's Fusion. The primitives are fused by hand already, so it would only add its queue.

use std::panic::PanicHookInfo;

use burn::backend::Flex;
use serde::Serialize;

use crate::{BuiltIn, Error, Result, Runtime};

/// The back end that a user asks for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum BackendChoice {
    /// The best real GPU that works, or else the CPU.
    #[default]
    Auto,
    /// The CPU.
    Cpu,
    /// Vulkan or Metal, through wgpu.
    Wgpu,
    /// An NVIDIA GPU.
    Cuda,
}

/// One device of a back end.
#[derive(Debug, Clone, Serialize)]
pub struct Device {
    /// Its number, for [`Runtime::choose_devices`].
    pub index: usize,
    /// What its driver calls it.
    pub name: String,
    /// Whether it only imitates a GPU on the CPU.
    pub software: bool,
}

/// A back end's devices, or why it has none.
#[derive(Debug, Clone, Serialize)]
pub struct Availability {
    /// `cpu`, `wgpu` or `cuda`.
    pub backend: &'static str,
    /// The likely fastest first.
    pub devices: Vec<Device>,
    /// The cause and the remedy, if there are no devices.
    pub problem: Option<String>,
}

/// A runtime, with what a user should be told about it.
#[derive(Debug, Clone)]
pub struct Chosen {
    /// The built-in models on the chosen devices.
    pub runtime: Runtime,
    /// The names of those devices.
    pub names: Vec<String>,
    /// That a software adapter was chosen, or why the CPU was although the build has a GPU back end.
    pub warnings: Vec<String>,
}

/// Starts on the devices with these numbers.
type Start = dyn Fn(&[usize]) -> Result<Runtime, String>;

/// A back end's devices.
struct Offer {
    devices: Vec<Device>,
    start: Box<Start>,
}

/// The GPU back ends, in the order that [`BackendChoice::Auto`] tries them, and whether each was compiled in.
const GPUS: [(BackendChoice, bool); 2] =
    [(BackendChoice::Cuda, cfg!(feature = "cuda")), (BackendChoice::Wgpu, cfg!(feature = "wgpu"))];

impl BackendChoice {
    fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Cpu => "cpu",
            Self::Wgpu => "wgpu",
            Self::Cuda => "cuda",
        }
    }

    /// Fails unless `together` devices could be used at once.
    fn offer(self, together: usize) -> Result<Offer, String> {
        match self {
            #[cfg(feature = "wgpu")]
            Self::Wgpu => gpu::wgpu(),
            #[cfg(feature = "cuda")]
            Self::Cuda => gpu::cuda(together),
            Self::Auto | Self::Cpu => {
                // Several "devices" of the CPU are shares of each step.
                let device = |index| Device { index, name: "CPU".into(), software: false };
                let start = |chosen: &[usize]| {
                    Ok(Runtime::new::<Flex, _>("cpu", vec![Default::default(); chosen.len()], BuiltIn))
                };
                Ok(Offer { devices: (0..together).map(device).collect(), start: Box::new(start) })
            }
            #[allow(unreachable_patterns, reason = "a build may have both")]
            Self::Wgpu | Self::Cuda => Err(format!("this build lacks it; build with `--features {}`", self.name())),
        }
    }

    /// Lists every back end, whether or not it was compiled in. No device is opened.
    pub fn survey() -> Vec<Availability> {
        let ask = |choice: Self| match choice.offer(1) {
            Ok(offer) => Availability { backend: choice.name(), devices: offer.devices, problem: None },
            Err(problem) => Availability { backend: choice.name(), devices: Vec::new(), problem: Some(problem) },
        };
        GPUS.into_iter().map(|(gpu, _)| gpu).chain([Self::Cpu]).map(ask).collect()
    }
}

impl Offer {
    /// Without its software adapters, which come last.
    fn real(mut self) -> Result<Self, String> {
        self.devices.retain(|device| !device.software);
        if self.devices.is_empty() { Err("its only adapter is software".into()) } else { Ok(self) }
    }

    fn take(&self, indices: &[usize]) -> Result<Chosen, String> {
        let known = |&index: &usize| {
            let last = self.devices.len() - 1;
            self.devices
                .get(index)
                .ok_or_else(|| format!("it has no device {index}, as its last is {last}; `burn-re devices` lists them"))
        };
        let devices = indices.iter().map(known).collect::<Result<Vec<_>, _>>()?;
        let warning = |device: &&Device| format!("{} only imitates a GPU; --backend cpu is far faster", device.name);
        let warnings = devices.iter().filter(|device| device.software).map(warning).collect();
        Ok(Chosen {
            runtime: (self.start)(indices)?,
            names: devices.iter().map(|device| device.name.clone()).collect(),
            warnings,
        })
    }
}

impl Default for Runtime {
    /// The CPU.
    fn default() -> Self {
        Self::new::<Flex, _>("cpu", vec![Default::default()], BuiltIn)
    }
}

impl Runtime {
    /// The built-in models on the first device of the back end that was asked for.
    pub fn choose(choice: BackendChoice) -> Result<Self> {
        Ok(Self::choose_devices(choice, &[])?.runtime)
    }

    /// As [`Self::choose`], on the devices with these numbers. Each takes a share of every training step.
    pub fn choose_devices(choice: BackendChoice, indices: &[usize]) -> Result<Chosen> {
        let indices = if indices.is_empty() { &[0] } else { indices };
        if let Some(twice) = (1..indices.len()).find(|&at| indices[..at].contains(&indices[at])) {
            return Err(Error::Settings(format!("--devices names device {} twice; name each once", indices[twice])));
        }
        let mut passed_over = Vec::new();
        for (gpu, _) in GPUS.into_iter().filter(|&(_, built)| built && choice == BackendChoice::Auto) {
            match gpu.offer(indices.len()).and_then(Offer::real).and_then(|offer| offer.take(indices)) {
                Ok(chosen) => return Ok(chosen),
                Err(problem) => passed_over.push(format!("not using {}: {problem}", gpu.name())),
            }
        }
        let choice = if choice == BackendChoice::Auto { BackendChoice::Cpu } else { choice };
        let instead = if choice == BackendChoice::Cpu { "" } else { ". Or use --backend cpu" };
        let refused =
            |problem| Error::Backend(format!("cannot use the {} back end: {problem}{instead}", choice.name()));
        let mut chosen = choice.offer(indices.len()).and_then(|offer| offer.take(indices)).map_err(refused)?;
        chosen.warnings.append(&mut passed_over);
        Ok(chosen)
    }
}

/// The error behind a panic, if it says that a device ran out of memory.
///
/// Burn reports that by panicking on a thread of its own, so a program can tell only from its panic hook.
pub fn out_of_device_memory(panic: &PanicHookInfo) -> Option<Error> {
    const SIGNS: [&str; 4] =
        ["can't allocate buffer of size", "Out of Memory", "Not enough memory left", "OUT_OF_MEMORY"];
    let advice =
        "the device ran out of memory; lower --batch-bags, stop other programs that use it, or use --backend cpu";
    panic
        .payload_as_str()
        .filter(|text| SIGNS.iter().any(|sign| text.contains(sign)))
        .map(|_| Error::Backend(advice.into()))
}

#[cfg(any(feature = "wgpu", feature = "cuda"))]
mod gpu {
    use std::panic::{AssertUnwindSafe, catch_unwind};

    use re_ops::gpu::devices::Found;
    use re_ops::{Lookup, OpsBackend, from_vec, gather};

    use super::{BuiltIn, Device, Offer, Runtime};

    #[cfg(feature = "wgpu")]
    pub fn wgpu() -> Result<Offer, String> {
        let found = re_ops::gpu::devices::wgpu_devices();
        offer::<re_ops::gpu::Wgpu>(
            "wgpu",
            found,
            "no Vulkan or Metal adapter was found; install your GPU's Vulkan driver",
        )
    }

    #[cfg(feature = "cuda")]
    pub fn cuda(together: usize) -> Result<Offer, String> {
        let found = re_ops::gpu::devices::cuda_devices(together).map_err(|problem| problem.to_string())?;
        offer::<re_ops::gpu::Cuda>("cuda", found, "the NVIDIA driver sees no GPU; check CUDA_VISIBLE_DEVICES")
    }

    fn offer<B: OpsBackend>(
        backend: &'static str,
        found: Vec<Found<B::Device>>,
        if_none: &str,
    ) -> Result<Offer, String> {
        if found.is_empty() {
            return Err(if_none.into());
        }
        let listed =
            |(index, found): (usize, &Found<_>)| Device { index, name: found.name.clone(), software: found.software };
        let devices = found.iter().enumerate().map(listed).collect();
        let start = move |chosen: &[usize]| {
            let devices = chosen.iter().map(|&index| tried::<B>(&found[index])).collect::<Result<_, _>>()?;
            Ok(Runtime::new::<B, _>(backend, devices, BuiltIn))
        };
        Ok(Offer { devices, start: Box::new(start) })
    }

    /// The device, once it has run a kernel. A driver that is too old fails only then.
    fn tried<B: OpsBackend>(found: &Found<B::Device>) -> Result<B::Device, String> {
        let run = || gather(from_vec::<B, 2>(vec![1.0, 2.0], [2, 1], &found.device), Lookup::rows([1])).try_into_data();
        let cause = match catch_unwind(AssertUnwindSafe(run)) {
            Ok(Ok(data)) if data.iter::<f32>().eq([2.0]) => return Ok(found.device.clone()),
            Ok(Ok(_)) => "its answer was wrong".into(),
            Ok(Err(error)) => error.to_string().split_whitespace().take(40).collect::<Vec<_>>().join(" "),
            Err(_) => "it did not start".into(),
        };
        Err(format!("{} could not run a kernel ({cause}); update its driver", found.name))
    }
}
