"""Builds C# programs against the binding. `build` returns the command that runs the program."""

import os
import pathlib
from xml.sax.saxutils import quoteattr

from programs import run

ROOT = pathlib.Path(__file__).resolve().parents[2]
BINDING = ROOT / "client_lib/bindings/csharp"


class Mono:
    """Debian's, with the binding's sources and the native library in a folder."""

    COMPILE = ("mcs", "-langversion:7.2", "-warn:4", "-warnaserror")

    def __init__(self, folder, sources, native_folder):
        self.folder, self.library = folder, folder / "Tickwire.dll"
        run(*self.COMPILE, "-unsafe", "-target:library", f"-doc:{folder}/Tickwire.xml",
            f"-out:{self.library}", *sources)
        # Mono turns some signals into exceptions, and never frees its own memory.
        self.runtime = ("env", f"LD_LIBRARY_PATH={native_folder}",
                        f"LD_PRELOAD={os.environ.get('ASAN_LIBRARY', '')}",
                        "ASAN_OPTIONS=detect_leaks=0:handle_segv=0:use_sigaltstack=0", "mono")

    def build(self, name, *sources):
        program = self.folder / f"{name}.exe"
        run(*self.COMPILE, f"-reference:{self.library}", f"-out:{program}", *sources)
        return (*self.runtime, program)


class Dotnet:
    """Any SDK on the path, with the NuGet package as the only source of the binding."""

    PROJECT = """<Project Sdk="Microsoft.NET.Sdk">
      <PropertyGroup>
        <OutputType>Exe</OutputType>
        <TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>
        <TreatWarningsAsErrors>true</TreatWarningsAsErrors>
      </PropertyGroup>
      <ItemGroup><PackageReference Include="Tickwire" Version="*" />{}</ItemGroup>
    </Project>"""

    def __init__(self, folder, package):
        self.folder, self.feed = folder, package.parent
        os.environ["NUGET_PACKAGES"] = str(folder / "packages")  # the usual cache may be stale
        (folder / "nuget.config").write_text(
            "<configuration><packageSources><clear /></packageSources></configuration>")
        windows = os.environ.get("WINDOWS_DOTNET")
        self.runtime = ("wine", windows) if windows else ("dotnet",)

    def build(self, name, *sources):
        project = self.folder / name
        project.mkdir()
        (project / f"{name}.csproj").write_text(self.PROJECT.format(
            "".join(f"<Compile Include={quoteattr(str(each))} />" for each in sources)))
        run("dotnet", "build", project, "--configuration", "Release", "--disable-build-servers",
            "--source", self.feed, "--output", project / "out")
        return (*self.runtime, project / f"out/{name}.dll")
