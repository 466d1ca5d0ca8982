//! Compiles every kernel for CUDA through NVRTC, which needs no GPU. `cargo xtask slow-checks` runs this.
//!
//! CubeCL compiles a kernel only as it launches it, so the cases run on a runtime that compiles and computes nothing.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use burn::backend::cuda::CudaDevice;
use burn::tensor::DType;
use burn_cubecl::CubeBackend;
use cubecl::bytes::Bytes;
use cubecl::cuda::{CudaCompiler, CudaRuntime, install};
use cubecl::device::{DeviceId, DeviceService, ServerUtilitiesHandle};
use cubecl::features::TypeUsage;
use cubecl::future::DynFut;
use cubecl::ir::{
    AddressType, DeviceProperties, HardwareProperties, MemoryDeviceProperties, StorageType, TargetProperties,
};
use cubecl::prelude::{ComputeClient, KernelId};
use cubecl::profile::{ProfileDuration, TimingMethod};
use cubecl::server::*;
use cubecl::stream_id::StreamId;
use cubecl::zspace::{Shape, Strides};
use cubecl::{Compiler, CubeTask, MemoryAllocationMode, MemoryUsage, Runtime};
use cubecl_runtime::allocator::PitchedMemoryLayoutPolicy;
use cubecl_runtime::logging::ServerLogger;
use cubecl_runtime::memory_management::ManagedMemoryHandle;
use cubecl_runtime::storage::{ComputeStorage, ManagedResource};
use cudarc::nvrtc::{CompileOptions, compile_ptx_with_opts};

use crate::{adam, cases, harness};

/// The name and the CUDA C++ of each kernel of ours that was launched.
static SOURCES: Mutex<Vec<(&str, String)>> = Mutex::new(Vec::new());

#[derive(Debug, Clone)]
struct DryRuntime;

#[derive(Debug)]
struct DryServer {
    utilities: Arc<ServerUtilities<Self>>,
    seen: HashSet<KernelId>,
}

impl DeviceService for DryServer {
    /// With the limits of an H100.
    fn init(_: DeviceId) -> Self {
        let hardware = HardwareProperties {
            load_width: 128,
            plane_size_min: 32,
            plane_size_max: 32,
            max_bindings: 1024,
            max_shared_memory_size: 227 << 10,
            max_cube_count: DryRuntime::max_cube_count(),
            max_units_per_cube: 1024,
            max_cube_dim: (1024, 1024, 64),
            num_streaming_multiprocessors: Some(132),
            num_tensor_cores: None,
            min_tensor_cores_dim: None,
            num_cpu_cores: None,
            max_vector_size: 4,
        };
        let memory = MemoryDeviceProperties { max_page_size: 20 << 30, alignment: 512 };
        let mut properties = DeviceProperties::new(Default::default(), memory, hardware, TimingMethod::System);
        properties.register_address_type(AddressType::U32);
        for kind in [DType::F32, DType::I32, DType::U32, DType::U8] {
            properties.register_type_usage(StorageType::from(kind), TypeUsage::all());
        }
        let utilities = ServerUtilities::new(properties, Arc::default(), (), PitchedMemoryLayoutPolicy::new(512));
        Self { utilities: Arc::new(utilities), seen: HashSet::new() }
    }

    fn utilities(&self) -> ServerUtilitiesHandle {
        self.utilities.clone()
    }
}

impl ServerCommunication for DryServer {
    const SERVER_COMM_ENABLED: bool = false;
}

type Resource = ManagedResource<<<DryServer as ComputeServer>::Storage as ComputeStorage>::Resource>;

impl ComputeServer for DryServer {
    type Kernel = Box<dyn CubeTask<CudaCompiler>>;
    type Info = ();
    type MemoryLayoutPolicy = PitchedMemoryLayoutPolicy;
    type Storage = <<CudaRuntime as Runtime>::Server as ComputeServer>::Storage;

    #[allow(unsafe_code, reason = "the trait declares it so")]
    unsafe fn launch(
        &mut self,
        kernel: Self::Kernel,
        _: CubeCount,
        _: KernelArguments,
        mode: ExecutionMode,
        _: StreamId,
    ) {
        if kernel.name().starts_with("re_ops") && self.seen.insert(kernel.id()) {
            let mut options = <CudaCompiler as Compiler>::CompilationOptions::default();
            options.supports_features.grid_constants = true;
            // A panic here would be lost with the device's thread, so NVRTC is left to report a failure.
            let compile = || kernel.compile(&mut Default::default(), &options, mode, kernel.address_type());
            let source = match std::panic::catch_unwind(std::panic::AssertUnwindSafe(compile)) {
                Ok(Ok(compiled)) => compiled.source,
                _ => "#error CubeCL did not translate this kernel".into(),
            };
            SOURCES.lock().unwrap().push((kernel.name(), source));
        }
    }

    fn read(&mut self, wanted: Vec<CopyDescriptor>, _: StreamId) -> DynFut<Result<Vec<Bytes>, ServerError>> {
        let zeros = wanted.iter().map(|one| Bytes::from_elems(vec![0.0_f32; one.shape.iter().product()])).collect();
        Box::pin(async { Ok(zeros) })
    }

    fn logger(&self) -> Arc<ServerLogger> {
        self.utilities.logger.clone()
    }

    fn utilities(&self) -> Arc<ServerUtilities<Self>> {
        self.utilities.clone()
    }

    fn initialize_memory(&mut self, _: ManagedMemoryHandle, _: u64, _: StreamId) {}

    fn write(&mut self, _: Vec<(CopyDescriptor, Bytes)>, _: StreamId) {}

    fn memory_cleanup(&mut self, _: StreamId) {}

    fn allocation_mode(&mut self, _: MemoryAllocationMode, _: StreamId) {}

    fn sync(&mut self, _: StreamId) -> DynFut<Result<(), ServerError>> {
        Box::pin(async { Ok(()) })
    }

    fn flush(&mut self, _: StreamId) -> Result<(), ServerError> {
        Ok(())
    }

    fn get_resource(&mut self, _: Binding, _: StreamId) -> Result<Resource, ServerError> {
        unreachable!("there is no memory")
    }

    fn memory_usage(&mut self, _: StreamId) -> Result<MemoryUsage, ServerError> {
        unreachable!("there is no memory")
    }

    fn start_profile(&mut self, _: StreamId) -> Result<ProfilingToken, ServerError> {
        unreachable!("nothing is timed")
    }

    fn end_profile(&mut self, _: StreamId, _: ProfilingToken) -> Result<ProfileDuration, ProfileError> {
        unreachable!("nothing is timed")
    }
}

impl Runtime for DryRuntime {
    type Compiler = CudaCompiler;
    type Server = DryServer;
    type Device = CudaDevice;

    fn client(device: &CudaDevice) -> ComputeClient<Self> {
        ComputeClient::load(device)
    }

    fn name(_: &ComputeClient<Self>) -> &'static str {
        "dry"
    }

    fn max_cube_count() -> (u32, u32, u32) {
        CudaRuntime::max_cube_count()
    }

    fn can_read_tensor(shape: &Shape, strides: &Strides) -> bool {
        CudaRuntime::can_read_tensor(shape, strides)
    }

    fn target_properties() -> TargetProperties {
        CudaRuntime::target_properties()
    }

    fn enumerate_devices(_: u16, _: &()) -> Vec<DeviceId> {
        vec![DeviceId::new(0, 0)]
    }
}

#[test]
#[ignore = "needs NVRTC"]
fn every_kernel_compiles_to_ptx() {
    type Dry = CubeBackend<DryRuntime, f32, i32, u8>;
    let device = CudaDevice::default();
    for case in cases::all().iter().chain(&cases::large()) {
        harness::outputs::<Dry>(case, &device);
    }
    adam::trained::<Dry>(&device);
    let sources = SOURCES.lock().unwrap();
    assert!(sources.len() > 30, "only {} kernels were launched", sources.len());
    for (name, source) in sources.iter() {
        let include_paths = vec![install::include_path().display().to_string()];
        let options = CompileOptions { arch: Some("sm_90"), include_paths, ..Default::default() };
        let ptx = compile_ptx_with_opts(source, options).unwrap_or_else(|error| panic!("{name}: {error}\n{source}"));
        assert!(ptx.to_src().contains(".entry"), "{name} has no entry point");
    }
    println!("{} kernels compiled to PTX", sources.len());
}
