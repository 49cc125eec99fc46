/* This file and optimiser.cc alone speak to clang and LLVM, versions 14 to 20. */
#include "compiler/compile/clang_plugin.h"

#include <dlfcn.h>

#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Passes/PassPlugin.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Support/VirtualFileSystem.h>

#include "compiler/compile/optimiser.h"

extern "C" {
#include "compiler/compile/clang.h"
}

using namespace llvm;

/* These are the front end's own options. The driver would search the disk for a tool chain. */
static const char *const options[] = {
	"-triple=bpfel",
	"-target-cpu",
	"v3",
	"-emit-obj",
	"-O2",
	"-xc",
	"-std=gnu11",
	"-fgnuc-version=4.2.1",
	"-fwrapv",
	"-relaxed-aliasing",
	"-fno-builtin",
	"-fno-jump-tables",	 /* nor lookup tables */
	"-exception-model=sjlj", /* the one that needs no .debug_frame */
	"-nostdsysteminc",
	"-nobuiltininc",
	"-I.",
	"-debug-info-kind=standalone",
	"-fdebug-compilation-dir=.",
	"-Wno-everything",
	"-Werror=implicit-function-declaration",
	"-fno-caret-diagnostics",
	"-fno-diagnostics-fixit-info",
	"-ferror-limit",
	"20",
	"-disable-free",
	"-disable-llvm-verifier",
	"-discard-value-names",
	"-disable-lifetime-markers", /* each goto would pass through them; the inliner adds its own
				      */
	"-gno-column-info",
#if LLVM_VERSION_MAJOR >= 17
	"-fexperimental-assignment-tracking=disabled", /* it serves only DWARF */
#endif
};

/*
 * Placing blocks may make a loop fall through from its last block to its first, which the verifier
 * of Linux 6.1 refuses as a "back-edge". For BPF it gains nothing.
 */
static const char *const back_end_options[] = { "ntap", "-disable-block-placement" };

/* Generated expressions are bracketed in full. */
static const unsigned int BRACKET_DEPTH = 4096;

/* Fewer are unlikely to meet a limit of the back end. */
static const size_t LONG_FUNCTION_INSTRUCTIONS = 64;

/* Past 128 stores the back end would call memcpy or memset, and BPF has neither. */
static void force_inline(MemIntrinsic *call)
{
	IRBuilder<> builder(call);

	if (auto *copy = dyn_cast<MemCpyInst>(call))
		builder.CreateMemCpyInline(copy->getRawDest(), copy->getDestAlign(),
					   copy->getRawSource(), copy->getSourceAlign(),
					   copy->getLength());
#if LLVM_VERSION_MAJOR >= 15
	else if (auto *fill = dyn_cast<MemSetInst>(call))
		builder.CreateMemSetInline(fill->getRawDest(), fill->getDestAlign(),
					   fill->getValue(), fill->getLength());
#endif
	else
		return;
	call->eraseFromParent();
}

static void inline_memory_calls(Function &function)
{
	for (Instruction &instruction : make_early_inc_range(instructions(function))) {
		auto *call = dyn_cast<MemIntrinsic>(&instruction);

		if (call && !call->isVolatile() && isa<ConstantInt>(call->getLength()))
			force_inline(call);
	}
}

static bool is_in_headers(StringRef file)
{
	return file.contains("runtime/bpf/");
}

static bool is_in_script(const DILocation *place)
{
	return place->getLine() && !is_in_headers(place->getFilename()) &&
	       place->getFilename() != "script.c";
}

/* Once it is inlined, code that has no lines of its own is put down to the line that called it. */
static void forget_own_lines(Function &function)
{
	if (function.hasFnAttribute(Attribute::AlwaysInline) && function.getSubprogram() &&
	    is_in_headers(function.getSubprogram()->getFilename()))
		stripDebugInfo(function);
}

/*
 * Leaves each instruction only a file and a line, the script's if it has one. The back end takes
 * any other difference for a new line, and searches all of BTF's strings for each.
 */
static void blame_script(Function &function)
{
	DISubprogram *whole = function.getSubprogram();
	LLVMContext &context = function.getContext();

	for (Instruction &instruction : instructions(function)) {
		DILocation *place = instruction.getDebugLoc();

		while (place && !is_in_script(place) && place->getInlinedAt())
			place = place->getInlinedAt();
		if (place && whole)
			instruction.setDebugLoc(DILocation::get(
				context, place->getLine(), 0,
				DILexicalBlockFile::get(context, whole, place->getFile(), 0)));
	}
}

static void note_longest_function(Module &module)
{
	std::vector<DILocation *> longest;

	for (Function &function : module) {
		std::vector<DILocation *> places;

		for (Instruction &instruction : instructions(function))
			if (instruction.getDebugLoc() && is_in_script(instruction.getDebugLoc()))
				places.push_back(instruction.getDebugLoc());
		if (places.size() > longest.size())
			longest = std::move(places);
	}
	if (longest.size() >= LONG_FUNCTION_INSTRUCTIONS) {
		const DILocation *middle = longest[longest.size() / 2];

		errs() << LONGEST_FUNCTION_NOTE << middle->getFilename() << ':' << middle->getLine()
		       << '\n';
	}
}

/*
 * A file of the same name, whose every line reads "NAME:LINE". Those of the generated file all read
 * alike: the back end would search the thousands that a wildcard has, for each of them.
 */
static DIFile *file_of_places(DIFile *file, unsigned int last_line)
{
	std::string text;
	raw_string_ostream stream(text);
	bool is_generated = file->getFilename() == "script.c";

	for (unsigned int line = 1; line <= last_line; line++)
		stream << file->getFilename() << ':' << (is_generated ? 0 : line) << '\n';
	return DIFile::get(file->getContext(), file->getFilename(), "", {},
			   StringRef(stream.str()));
}

/*
 * BTF quotes each source line, and for a file that comes without its text the back end reads
 * whatever has that name on the disk. A place is also of more use than a quotation: before Linux
 * 6.9 the verifier's log shows nothing else of a line.
 */
static void quote_places(Module &module)
{
	SetVector<DIScope *> scopes;
	StringMap<unsigned int> last_lines;
	StringMap<DIFile *> files;
	auto note = [&](DIScope *scope, unsigned int line) {
		unsigned int &last_line = last_lines[scope->getFilename()];

		last_line = std::max(last_line, line);
		scopes.insert(scope);
	};

	for (Function &function : module) {
		if (DISubprogram *subprogram = function.getSubprogram())
			note(subprogram, subprogram->getLine());
		for (Instruction &instruction : instructions(function)) {
			if (DILocation *place = instruction.getDebugLoc()) {
				note(place->getScope(), place->getLine());
				note(place->getScope()->getSubprogram(), 0);
			}
		}
	}
	for (DIScope *scope : scopes) {
		DIFile *&file = files[scope->getFilename()];

		if (!file)
			file = file_of_places(scope->getFile(), last_lines[scope->getFilename()]);
		scope->replaceOperandWith(0, file);
	}
}

/* BTF has no use for where variables are, and following them is a fifth of LLVM's work. */
static void forget_variables(Function &function)
{
	for (Instruction &instruction : make_early_inc_range(instructions(function))) {
#if LLVM_VERSION_MAJOR >= 19
		instruction.dropDbgRecords();
#endif
		if (isa<DbgInfoIntrinsic>(instruction))
			instruction.eraseFromParent();
	}
}

namespace
{
/* Runs between the front end and the optimiser. */
struct BeginModule : PassInfoMixin<BeginModule> {
	PreservedAnalyses run(Module &module, ModuleAnalysisManager &)
	{
		for (Function &function : module) {
			forget_variables(function);
			forget_own_lines(function);
		}
		return PreservedAnalyses::none();
	}
};

/* Runs between the optimiser and the back end. */
struct FinishModule : PassInfoMixin<FinishModule> {
	static bool isRequired()
	{
		return true;
	}

	PreservedAnalyses run(Module &module, ModuleAnalysisManager &)
	{
		for (Function &function : module) {
			inline_memory_calls(function);
			blame_script(function);
		}
		note_longest_function(module);
		quote_places(module);

		/*
		 * Asking for CodeView, which BPF lacks, turns DWARF off and leaves BTF on. The
		 * front end must not know, as it would describe unnamed structs differently.
		 */
		module.addModuleFlag(Module::Warning, "CodeView", 1);
		return PreservedAnalyses::none();
	}
};
} // namespace

static bool is_plain_source;

static void add_passes(PassBuilder &builder)
{
	builder.registerPipelineStartEPCallback(
		[](ModulePassManager &passes, auto...) { passes.addPass(BeginModule()); });
	if (is_plain_source)
		replace_optimiser(builder);
	builder.registerOptimizerLastEPCallback(
		[](ModulePassManager &passes, auto...) { passes.addPass(FinishModule()); });
}

/* Before clang 18 only a pass plugin can add a pass, so this library is its own. */
extern "C" __attribute__((visibility("default"))) PassPluginLibraryInfo llvmGetPassPluginInfo()
{
	return { LLVM_PLUGIN_API_VERSION, "ntap", "1", add_passes };
}

static const char *own_path()
{
	Dl_info library = {};

	dladdr(options, &library);
	return library.dli_fname;
}

static IntrusiveRefCntPtr<vfs::FileSystem> file_system_of(const clang_file *files, size_t count)
{
	auto memory = makeIntrusiveRefCnt<vfs::InMemoryFileSystem>();

	if (memory->setCurrentWorkingDirectory("/"))
		report_fatal_error("the file system in memory has no root");
	for (const clang_file &file : ArrayRef<clang_file>(files, count))
		memory->addFile(file.name, 0, MemoryBuffer::getMemBuffer(file.text, file.name));
	return memory;
}

static void create_diagnostics(clang::CompilerInstance &compiler,
			       [[maybe_unused]] vfs::FileSystem &file_system)
{
#if LLVM_VERSION_MAJOR >= 20
	compiler.createDiagnostics(file_system);
#else
	compiler.createDiagnostics();
#endif
}

bool ntap_clang_compile(const clang_file *files, size_t count, int object_fd)
{
	auto &compiler = *new clang::CompilerInstance;
	auto file_system = file_system_of(files, count);
	std::vector<const char *> arguments(std::begin(options), std::end(options));

	is_plain_source = StringRef(files[0].text).contains(PLAIN_SOURCE_LINE);
	LLVMInitializeBPFTargetInfo();
	LLVMInitializeBPFTarget();
	LLVMInitializeBPFTargetMC();
	LLVMInitializeBPFAsmPrinter();
	LLVMInitializeBPFAsmParser();
	cl::ParseCommandLineOptions(std::size(back_end_options), back_end_options);

	/* Diagnostics are made twice: to read the options, and then as the options ask. */
	arguments.push_back(files[0].name);
	create_diagnostics(compiler, *file_system);
	if (!clang::CompilerInvocation::CreateFromArgs(compiler.getInvocation(), arguments,
						       compiler.getDiagnostics()))
		return false;
	create_diagnostics(compiler, *file_system);

	compiler.getLangOpts().BracketDepth = BRACKET_DEPTH;
	compiler.getCodeGenOpts().PassPlugins.push_back(own_path());
	compiler.createFileManager(file_system);
	compiler.setOutputStream(std::make_unique<raw_fd_ostream>(object_fd, false));
	return compiler.ExecuteAction(*new clang::EmitObjAction);
}
