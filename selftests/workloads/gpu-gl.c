// SPDX-License-Identifier: GPL-2.0
/*
 * Draws triangles off screen through EGL and OpenGL ES. It loads both at run
 * time, so that a cross build needs only their headers.
 */
#define EGL_EGL_PROTOTYPES 0
#define GL_GLES_PROTOTYPES 0
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES2/gl2.h>
#include <dlfcn.h>
#include <err.h>
#include <getopt.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/mali-client.h"

static PFNEGLGETPROCADDRESSPROC look_up;

#define CALL(TYPE, name, ...) (((PFN##TYPE##PROC)look_up(#name))(__VA_ARGS__))

static const char usage[] =
"usage: gpu-gl [--frames N] [--draws N] [--width N] [--height N] [--quiet]\n"
"              [--ready FILE] [--wait FILE]\n"
"The defaults are 60 frames of 4 draws at 640x480. The rest is as in gpu-jobs.\n";

static struct {
	int frames, draws, width, height;
	const char *ready, *wait;
	bool quiet;
} plan = { 60, 4, 640, 480, NULL, NULL, false };

static void create_context(void)
{
	static const EGLint version[] = { EGL_CONTEXT_CLIENT_VERSION, 2, EGL_NONE };
	void *egl = dlopen("libEGL.so.1", RTLD_NOW);
	EGLDisplay display;
	EGLContext context;

	if (!egl)
		errx(1, "%s", dlerror());
	look_up = (PFNEGLGETPROCADDRESSPROC)dlsym(egl, "eglGetProcAddress");
	display = CALL(EGLGETPLATFORMDISPLAY, eglGetPlatformDisplay, EGL_PLATFORM_SURFACELESS_MESA,
		       NULL, NULL);
	if (!CALL(EGLINITIALIZE, eglInitialize, display, NULL, NULL))
		errx(1, "EGL has no surfaceless display");
	context = CALL(EGLCREATECONTEXT, eglCreateContext, display, EGL_NO_CONFIG_KHR,
		       EGL_NO_CONTEXT, version);
	if (!context || !CALL(EGLMAKECURRENT, eglMakeCurrent, display, NULL, NULL, context))
		errx(1, "EGL has no OpenGL ES 2 context");
}

/* Mesa holds one open file under several descriptors; any of them will do. */
static int find_render_node(void)
{
	glob_t fds;
	int fd = -1;

	if (glob("/proc/self/fd/*", 0, NULL, &fds))
		errx(1, "cannot list /proc/self/fd");
	for (size_t i = 0; i < fds.gl_pathc; i++) {
		char target[64] = "";

		if (readlink(fds.gl_pathv[i], target, sizeof(target) - 1) > 0 &&
		    strstr(target, "/dev/dri/render"))
			fd = (int)strtol(strrchr(fds.gl_pathv[i], '/') + 1, NULL, 10);
	}
	globfree(&fds);
	return fd;
}

static void create_target(void)
{
	GLuint framebuffer, texture;

	CALL(GLGENTEXTURES, glGenTextures, 1, &texture);
	CALL(GLBINDTEXTURE, glBindTexture, GL_TEXTURE_2D, texture);
	CALL(GLTEXIMAGE2D, glTexImage2D, GL_TEXTURE_2D, 0, GL_RGBA, plan.width, plan.height, 0,
	     GL_RGBA, GL_UNSIGNED_BYTE, NULL);
	CALL(GLGENFRAMEBUFFERS, glGenFramebuffers, 1, &framebuffer);
	CALL(GLBINDFRAMEBUFFER, glBindFramebuffer, GL_FRAMEBUFFER, framebuffer);
	CALL(GLFRAMEBUFFERTEXTURE2D, glFramebufferTexture2D, GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0,
	     GL_TEXTURE_2D, texture, 0);
	CALL(GLVIEWPORT, glViewport, 0, 0, plan.width, plan.height);
}

static void add_shader(GLuint program, GLenum type, const char *source)
{
	GLuint shader = CALL(GLCREATESHADER, glCreateShader, type);

	CALL(GLSHADERSOURCE, glShaderSource, shader, 1, &source, NULL);
	CALL(GLCOMPILESHADER, glCompileShader, shader);
	CALL(GLATTACHSHADER, glAttachShader, program, shader);
}

static void create_scene(void)
{
	static const GLfloat corners[] = { -1, -1, 1, -1, 0, 1 };
	GLuint program = ((PFNGLCREATEPROGRAMPROC)look_up("glCreateProgram"))();

	add_shader(program, GL_VERTEX_SHADER,
		   "attribute vec4 corner; void main() { gl_Position = corner; }");
	add_shader(program, GL_FRAGMENT_SHADER, "void main() { gl_FragColor = vec4(0.5); }");
	CALL(GLLINKPROGRAM, glLinkProgram, program);
	CALL(GLUSEPROGRAM, glUseProgram, program);
	CALL(GLVERTEXATTRIBPOINTER, glVertexAttribPointer, 0, 2, GL_FLOAT, GL_FALSE, 0, corners);
	CALL(GLENABLEVERTEXATTRIBARRAY, glEnableVertexAttribArray, 0);
}

static void draw_frames(void)
{
	PFNGLDRAWARRAYSPROC draw = (PFNGLDRAWARRAYSPROC)look_up("glDrawArrays");
	PFNGLCLEARPROC clear = (PFNGLCLEARPROC)look_up("glClear");
	PFNGLFINISHPROC finish = (PFNGLFINISHPROC)look_up("glFinish");

	for (int frame = 0; frame < plan.frames; frame++) {
		clear(GL_COLOR_BUFFER_BIT);
		for (int i = 0; i < plan.draws; i++)
			draw(GL_TRIANGLES, 0, 3);
		finish();
	}
	if (((PFNGLGETERRORPROC)look_up("glGetError"))())
		errx(1, "OpenGL ES reports an error");
}

static int parse_count(const char *text)
{
	char *end;
	long value = strtol(text, &end, 10);

	if (*end || value < 1 || value > INT32_MAX)
		errx(2, "'%s' is not a positive number", text);
	return (int)value;
}

static void parse(int argc, char **argv)
{
	static const struct option options[] = {
		{ "frames", required_argument, NULL, 0 },
		{ "draws",  required_argument, NULL, 1 },
		{ "width",  required_argument, NULL, 2 },
		{ "height", required_argument, NULL, 3 },
		{ "ready",  required_argument, NULL, 'R' },
		{ "wait",   required_argument, NULL, 'w' },
		{ "quiet",  no_argument,       NULL, 'q' },
		{}
	};
	int *const numbers[] = { &plan.frames, &plan.draws, &plan.width, &plan.height };
	int option;

	while ((option = getopt_long(argc, argv, "", options, NULL)) != -1) {
		switch (option) {
		case 0 ... 3:
			*numbers[option] = parse_count(optarg);
			break;
		case 'R':
			plan.ready = optarg;
			break;
		case 'w':
			plan.wait = optarg;
			break;
		case 'q':
			plan.quiet = true;
			break;
		default:
			fputs(usage, stderr);
			exit(2);
		}
	}
}

int main(int argc, char **argv)
{
	struct gpu_buffer canary;
	const char *renderer;

	parse(argc, argv);
	create_context();
	renderer = (const char *)CALL(GLGETSTRING, glGetString, GL_RENDERER);
	if (!strstr(renderer, "Panfrost"))
		errx(1, "Mesa chose %s, which is not a Mali on panfrost", renderer);
	canary = gpu_canary_create(find_render_node(), GPU_CANARY_SIZE);
	create_target();
	create_scene();
	gpu_rendezvous(plan.ready, plan.wait);
	draw_frames();
	if (!gpu_canary_intact(&canary))
		errx(1, "something wrote to this process's GPU memory");
	if (!plan.quiet)
		printf("pid=%d frames=%d renderer=%s\n", getpid(), plan.frames, renderer);
	return 0;
}
