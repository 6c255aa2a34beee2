// SPDX-License-Identifier: GPL-2.0
/*
 * Draws the doctor's known frame off screen. Mesa is loaded at run time, and the
 * few parts of EGL and OpenGL ES that are used are declared here, so that invpkg
 * needs neither to build or to run.
 */
#include <dlfcn.h>
#include <stddef.h>
#include <string.h>

#include "doctor_frame.h"

enum {
	EGL_NONE		= 0x3038,
	EGL_CLIENT_VERSION	= 0x3098,
	EGL_SURFACELESS_MESA	= 0x31dd,
	GL_TRIANGLES		= 0x0004,
	GL_TEXTURE_2D		= 0x0de1,
	GL_UNSIGNED_BYTE	= 0x1401,
	GL_FLOAT		= 0x1406,
	GL_RGBA			= 0x1908,
	GL_RENDERER		= 0x1f01,
	GL_COLOR_BUFFER_BIT	= 0x4000,
	GL_FRAGMENT_SHADER	= 0x8b30,
	GL_VERTEX_SHADER	= 0x8b31,
	GL_COLOR_ATTACHMENT0	= 0x8ce0,
	GL_FRAMEBUFFER		= 0x8d40,
};

/* Each member has the name of the function that it points to. */
static struct {
	void *(*eglGetProcAddress)(const char *name);
	void *(*eglGetPlatformDisplay)(int platform, void *native, const void *attributes);
	int (*eglInitialize)(void *display, int *major, int *minor);
	void *(*eglCreateContext)(void *display, void *config, void *share, const int *attributes);
	int (*eglMakeCurrent)(void *display, void *draw, void *read, void *context);
	const char *(*glGetString)(int name);
	int (*glGetError)(void);
	void (*glGenTextures)(int count, int *textures);
	void (*glBindTexture)(int target, int texture);
	void (*glTexImage2D)(int target, int level, int internal, int width, int height, int border,
			     int format, int type, const void *pixels);
	void (*glGenFramebuffers)(int count, int *framebuffers);
	void (*glBindFramebuffer)(int target, int framebuffer);
	void (*glFramebufferTexture2D)(int target, int attachment, int kind, int texture, int level);
	void (*glViewport)(int x, int y, int width, int height);
	int (*glCreateShader)(int type);
	void (*glShaderSource)(int shader, int count, const char **texts, const int *lengths);
	void (*glCompileShader)(int shader);
	void (*glAttachShader)(int program, int shader);
	int (*glCreateProgram)(void);
	void (*glLinkProgram)(int program);
	void (*glUseProgram)(int program);
	void (*glVertexAttribPointer)(int index, int size, int type, unsigned char normalized,
				      int stride, const void *data);
	void (*glEnableVertexAttribArray)(int index);
	void (*glClear)(int mask);
	void (*glDrawArrays)(int mode, int first, int count);
	void (*glFinish)(void);
} gl;

#define GL(name) ((__typeof__(gl.name))gl.eglGetProcAddress(#name))

static const char *create_context(void)
{
#ifdef INVPKG_STATIC
	return "a static command cannot load Mesa";
#else
	static const int version[] = { EGL_CLIENT_VERSION, 2, EGL_NONE };
	void *egl = dlopen("libEGL.so.1", RTLD_NOW), *display, *context;

	if (egl)
		gl.eglGetProcAddress = dlsym(egl, "eglGetProcAddress");
	if (!gl.eglGetProcAddress || !GL(eglGetPlatformDisplay))
		return "Mesa's libEGL is not installed";
	display = GL(eglGetPlatformDisplay)(EGL_SURFACELESS_MESA, NULL, NULL);
	if (!display || !GL(eglInitialize)(display, NULL, NULL))
		return "EGL cannot draw without a window";
	context = GL(eglCreateContext)(display, NULL, NULL, version);
	if (!context || !GL(eglMakeCurrent)(display, NULL, NULL, context))
		return "EGL has no OpenGL ES 2 context";
	return strstr(GL(glGetString)(GL_RENDERER) ?: "", "Mali") ? NULL : "Mesa does not draw on the Mali";
#endif
}

static void create_target(void)
{
	int framebuffer, texture;

	GL(glGenTextures)(1, &texture);
	GL(glBindTexture)(GL_TEXTURE_2D, texture);
	GL(glTexImage2D)(GL_TEXTURE_2D, 0, GL_RGBA, FRAME_SIDE, FRAME_SIDE, 0, GL_RGBA,
			 GL_UNSIGNED_BYTE, NULL);
	GL(glGenFramebuffers)(1, &framebuffer);
	GL(glBindFramebuffer)(GL_FRAMEBUFFER, framebuffer);
	GL(glFramebufferTexture2D)(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
	GL(glViewport)(0, 0, FRAME_SIDE, FRAME_SIDE);
}

static void add_shader(int program, int type, const char *text)
{
	int shader = GL(glCreateShader)(type);

	GL(glShaderSource)(shader, 1, &text, NULL);
	GL(glCompileShader)(shader);
	GL(glAttachShader)(program, shader);
}

static void create_scene(void)
{
	static const float cover[] = { -1, -1, 3, -1, -1, 3 }, outside[] = { 2, 2, 3, 2, 2, 3 };
	static float corners[FRAME_TRIANGLES][6];
	int program = GL(glCreateProgram)();

	for (int i = 0; i < FRAME_TRIANGLES; i++)
		memcpy(corners[i], i ? outside : cover, sizeof(corners[i]));
	add_shader(program, GL_VERTEX_SHADER, "attribute vec4 at; void main() { gl_Position = at; }");
	add_shader(program, GL_FRAGMENT_SHADER,
		   "precision mediump float; void main() { gl_FragColor = fract(gl_FragCoord * 0.01); }");
	GL(glLinkProgram)(program);
	GL(glUseProgram)(program);
	GL(glVertexAttribPointer)(0, 2, GL_FLOAT, 0, 0, corners);
	GL(glEnableVertexAttribArray)(0);
}

void frame_draw(void)
{
	GL(glClear)(GL_COLOR_BUFFER_BIT);
	GL(glDrawArrays)(GL_TRIANGLES, 0, 3 * FRAME_TRIANGLES);
	GL(glFinish)();
}

const char *frame_prepare(void)
{
	const char *obstacle = create_context();

	if (obstacle)
		return obstacle;
	create_target();
	create_scene();
	/* A driver may run jobs of its own with the first frame. */
	frame_draw();
	return GL(glGetError)() ? "OpenGL ES reports an error" : NULL;
}
