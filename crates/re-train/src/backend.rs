//! Choosing among the back ends that were compiled in.

use burn::backend::Flex;

use crate::{BuiltIn, Error, Result, Runtime};

/// The back end that a user asks for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum BackendChoice {
    /// The best real GPU that works, or else the CPU.
    #[default]
    Auto,
    /// The CPU.
    Cpu,
    /// Vulkan, Metal or DirectX, through wgpu.
    Wgpu,
    /// An NVIDIA GPU.
    Cuda,
}

impl Default for Runtime {
    /// The CPU.
    fn default() -> Self {
        Self::new::<Flex, _>("cpu", vec![Default::default()], BuiltIn)
    }
}

impl Runtime {
    /// The built-in models on the back end that was asked for.
    pub fn choose(choice: BackendChoice) -> Result<Self> {
        let missing = |feature: &str| {
            Error::Backend(format!(
                "this build has no {feature} back end; build with `--features {feature}`, or use --backend cpu"
            ))
        };
        match choice {
            BackendChoice::Auto | BackendChoice::Cpu => Ok(Self::default()),
            BackendChoice::Wgpu => Err(missing("wgpu")),
            BackendChoice::Cuda => Err(missing("cuda")),
        }
    }
}
