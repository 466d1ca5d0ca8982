//! Finds the devices that are there. Burn panics when it is asked for one that is not.

/// A device that a back end can open.
#[derive(Debug, Clone)]
pub struct Found<Device> {
    /// What Burn calls it.
    pub device: Device,
    /// What its driver calls it.
    pub name: String,
    /// Whether it only imitates a GPU on the CPU.
    pub software: bool,
}

#[cfg(feature = "cuda")]
pub use self::nvidia::{CudaProblem, cuda_devices};

/// The adapters of this platform's graphics API (Metal on macOS, otherwise Vulkan), the likely fastest first.
#[cfg(feature = "wgpu")]
pub fn wgpu_devices() -> Vec<Found<cubecl::wgpu::WgpuDevice>> {
    use cubecl::wgpu::{AutoGraphicsApi, GraphicsApi, WgpuDevice};
    use wgpu::DeviceType;

    let backends = AutoGraphicsApi::backend().into();
    let settings = wgpu::InstanceDescriptor { backends, ..wgpu::InstanceDescriptor::new_without_display_handle() };
    let adapters = cubecl::future::block_on(wgpu::Instance::new(settings).enumerate_adapters(backends));
    let of_type = |wanted, device: fn(usize) -> WgpuDevice| {
        let all = adapters.iter().map(wgpu::Adapter::get_info).filter(move |info| info.device_type == wanted);
        all.enumerate().map(move |(index, info)| Found {
            device: device(index),
            name: info.name,
            software: wanted == DeviceType::Cpu,
        })
    };
    of_type(DeviceType::DiscreteGpu, WgpuDevice::DiscreteGpu)
        .chain(of_type(DeviceType::IntegratedGpu, WgpuDevice::IntegratedGpu))
        .chain(of_type(DeviceType::VirtualGpu, WgpuDevice::VirtualGpu))
        .chain(of_type(DeviceType::Cpu, |_| WgpuDevice::Cpu).take(1))
        .collect()
}

#[cfg(feature = "cuda")]
mod nvidia {
    use cubecl::cuda::CudaDevice;
    use cudarc::driver::{DriverError, result};

    use super::Found;

    /// Why CUDA cannot be used.
    #[derive(Debug, Clone, thiserror::Error)]
    pub enum CudaProblem {
        /// The driver's library did not load.
        #[error("no NVIDIA driver was found; install one, and check it with `nvidia-smi`")]
        NoDriver,
        /// The driver loaded and gave this error.
        #[error("the NVIDIA driver did not start ({0}); check it with `nvidia-smi`")]
        Driver(String),
        /// The library that compiles kernels did not load.
        #[error("NVRTC was not found; install the CUDA toolkit, and add its libraries to LD_LIBRARY_PATH")]
        NoCompiler,
        /// Kernels include `cuda_runtime.h`.
        #[error("CUDA's headers were not found; install the CUDA toolkit, and set CUDA_PATH to its folder")]
        NoHeaders,
        /// Burn moves tensors between NVIDIA GPUs with NCCL.
        #[error("several GPUs need NCCL, which was not found; install it, and add it to LD_LIBRARY_PATH")]
        NoNccl,
    }

    impl From<DriverError> for CudaProblem {
        fn from(error: DriverError) -> Self {
            Self::Driver(format!("{:?}", error.0))
        }
    }

    /// The NVIDIA GPUs, in the driver's order, if `together` of them can be used at once.
    #[allow(unsafe_code)]
    pub fn cuda_devices(together: usize) -> Result<Vec<Found<CudaDevice>>, CudaProblem> {
        // SAFETY: this loads NVIDIA's own library, as the first call into it would.
        if !unsafe { cudarc::driver::sys::is_culib_present() } {
            return Err(CudaProblem::NoDriver);
        }
        result::init()?;
        // SAFETY: as above.
        if !unsafe { cudarc::nvrtc::sys::is_culib_present() } {
            return Err(CudaProblem::NoCompiler);
        }
        if !cubecl::cuda::install::cuda_path().is_some_and(|path| path.join("include/cuda_runtime.h").exists()) {
            return Err(CudaProblem::NoHeaders);
        }
        // SAFETY: as above.
        if together > 1 && !unsafe { cudarc::nccl::sys::is_culib_present() } {
            return Err(CudaProblem::NoNccl);
        }
        let found = |index: i32| {
            let name = result::device::get_name(result::device::get(index)?)?;
            Ok(Found { device: CudaDevice::new(index as usize), name, software: false })
        };
        (0..result::device::get_count()?).map(found).collect()
    }
}
